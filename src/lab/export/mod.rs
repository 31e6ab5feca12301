//! What a user takes away to a real cluster: a table as a zip, and the commands as a script or a notebook.

mod archive;
mod commands;
mod replay;

use super::{Lab, state::TableId};
use crate::{
    Result,
    view::{NamedFile, Takeaway},
};

impl Lab {
    pub fn take_away(&self, what: &Takeaway) -> Result<NamedFile> {
        let text = |name: &str, text: String| NamedFile { name: name.to_owned(), bytes: text.into_bytes() };
        Ok(match what {
            Takeaway::Table(root) => archive::pack(&self.state, &TableId::parse(root))?,
            Takeaway::Script => text("delta-lab.sql", commands::spark_script(&self.state)?),
            Takeaway::Notebook => text("delta-lab.ipynb", commands::notebook(&self.state)?),
            Takeaway::LabScript => text("lab.sql", replay::lab_script(&self.state)),
        })
    }
}
