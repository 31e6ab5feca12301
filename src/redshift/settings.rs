//! The model's own settings. No real cluster has them.

use imbl::OrdMap;

use crate::{Error, Result, env::parse_boolean};

const BLOCK_ROWS: &str = "lab.redshift.blockRows";
pub const ONE_VACUUM_PER_CLUSTER: &str = "lab.redshift.oneVacuumPerCluster";
pub const KEYS: [&str; 2] = [BLOCK_ROWS, ONE_VACUUM_PER_CLUSTER];
pub const MAX_BLOCK_ROWS: usize = 100;
#[deprecated = "use MAX_BLOCK_ROWS"]
pub const MOST_BLOCK_ROWS: usize = MAX_BLOCK_ROWS;

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// For tables created from now on.
    pub block_rows: usize,
    /// The rule in AWS's guide of April 2023. Later guides allow one for each table.
    pub one_vacuum_per_cluster: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self { block_rows: 10, one_vacuum_per_cluster: false }
    }
}

impl Settings {
    pub fn read(set: &OrdMap<String, String>) -> Result<Self> {
        let invalid = |key: &str, wanted: &str, text: &str| {
            Error::new("LAB_INVALID_SETTING_VALUE", format!("{key} takes {wanted}, not {text}."))
        };
        let mut settings = Self::default();
        if let Some(text) = set.get(BLOCK_ROWS) {
            let rows = text.parse().ok().filter(|rows| (1..=MAX_BLOCK_ROWS).contains(rows));
            settings.block_rows =
                rows.ok_or_else(|| invalid(BLOCK_ROWS, &format!("a whole number from 1 to {MAX_BLOCK_ROWS}"), text))?;
        }
        if let Some(text) = set.get(ONE_VACUUM_PER_CLUSTER) {
            settings.one_vacuum_per_cluster =
                parse_boolean(text).ok_or_else(|| invalid(ONE_VACUUM_PER_CLUSTER, "true or false", text))?;
        }
        Ok(settings)
    }

    pub fn in_force(self) -> [(&'static str, String); 2] {
        [(BLOCK_ROWS, self.block_rows.to_string()), (ONE_VACUUM_PER_CLUSTER, self.one_vacuum_per_cluster.to_string())]
    }
}
