//! `ALTER TABLE`.

use super::cursor::Cursor;
use crate::{
    Error, Result,
    sql::statement::{Alteration, ColumnChange, NewColumn, Position, Statement},
};

#[rustfmt::skip]
const MISSING_ALTERATIONS: [&str; 16] = [
    "DROP FEATURE", "REPLACE COLUMNS", "ADD PARTITION", "ADD IF NOT EXISTS", "DROP PARTITION", "DROP IF EXISTS",
    "PARTITION", "RECOVER PARTITIONS", "SET SERDE", "SET SERDEPROPERTIES", "SET OWNER", "OWNER TO", "SET TAGS",
    "UNSET TAGS", "CLUSTER BY AUTO", "ENABLE PREDICTIVE OPTIMIZATION",
];

impl Cursor<'_, '_> {
    pub fn alter(&mut self) -> Result<Statement> {
        self.expect("TABLE")?;
        let table = self.name()?;
        self.lacks("ALTER TABLE … ", &MISSING_ALTERATIONS)?;
        Ok(Statement::AlterTable { table, change: self.alteration()? })
    }

    fn alteration(&mut self) -> Result<Alteration> {
        Ok(if self.take("SET LOCATION") {
            Alteration::SetLocation(self.string()?)
        } else if self.take("SET") {
            self.expect("TBLPROPERTIES")?;
            Alteration::SetProperties(self.properties()?)
        } else if self.take("UNSET") {
            self.expect("TBLPROPERTIES")?;
            Alteration::UnsetProperties {
                if_exists: self.take("IF EXISTS"),
                keys: self.bracketed_list(Self::property_key)?,
            }
        } else if self.take("ADD CONSTRAINT") {
            let name = self.identifier()?;
            self.lacks("", &["PRIMARY KEY", "FOREIGN KEY"])?;
            self.expect("CHECK")?;
            Alteration::AddConstraint { name, check: self.bracketed(Self::written_expression)? }
        } else if self.take("ADD") {
            self.column_word()?;
            Alteration::AddColumns(self.maybe_bracketed_list(Self::new_column)?)
        } else if self.take("DROP CONSTRAINT") {
            Alteration::DropConstraint { if_exists: self.take("IF EXISTS"), name: self.identifier()? }
        } else if self.take("DROP") {
            self.column_word()?;
            Alteration::DropColumns {
                if_exists: self.take("IF EXISTS"),
                columns: self.maybe_bracketed_list(Self::path)?,
            }
        } else if self.take("RENAME COLUMN") {
            let column = self.path()?;
            self.expect("TO")?;
            Alteration::RenameColumn { column, to: self.identifier()? }
        } else if self.take("RENAME") {
            self.expect("TO")?;
            Alteration::Rename(self.name()?)
        } else if self.take_any(&["ALTER", "CHANGE"]).is_some() {
            self.take("COLUMN");
            let change = Alteration::ChangeColumn { column: self.path()?, change: self.column_change()? };
            if !self.at_end() {
                return Err(Error::unsupported("several column changes in one statement").at(self.span()));
            }
            change
        } else if self.take("CLUSTER BY") {
            Alteration::ClusterBy(if self.take("NONE") { Vec::new() } else { self.bracketed_list(Self::path)? })
        } else {
            return Err(self.expected("ADD, ALTER, DROP, RENAME, SET, UNSET or CLUSTER BY"));
        })
    }

    fn column_word(&mut self) -> Result<()> {
        if self.take("COLUMNS") { Ok(()) } else { self.expect("COLUMN") }
    }

    fn new_column(&mut self) -> Result<NewColumn> {
        let mut parent = self.path()?;
        let name = parent.pop().unwrap_or_default();
        Ok(NewColumn { parent, column: self.column(name)?, position: self.position()? })
    }

    fn position(&mut self) -> Result<Option<Position>> {
        if self.take("FIRST") {
            Ok(Some(Position::First))
        } else {
            Ok(self.after("AFTER", Self::identifier)?.map(Position::After))
        }
    }

    pub fn column_change(&mut self) -> Result<ColumnChange> {
        self.lacks("", &["SYNC IDENTITY", "SET MASK", "SET TAGS"])?;
        if let Some(position) = self.position()? {
            return Ok(ColumnChange::Position(position));
        }
        let missing = self.expected("TYPE, COMMENT, SET NOT NULL, DROP NOT NULL, FIRST or AFTER");
        Ok(match self.take_any(&["COMMENT", "TYPE", "SET NOT NULL", "DROP NOT NULL", "SET DEFAULT", "DROP DEFAULT"]) {
            Some("COMMENT") => ColumnChange::Comment(self.string()?),
            Some("TYPE") => ColumnChange::Type(self.data_type()?),
            Some("SET DEFAULT") => ColumnChange::Default(Some(self.written_expression()?)),
            Some("DROP DEFAULT") => ColumnChange::Default(None),
            Some(nullability) => ColumnChange::NotNull(nullability == "SET NOT NULL"),
            None if self.identifier().and_then(|_| self.data_type()).is_ok() => {
                return Err(Error::unsupported("CHANGE COLUMN with a whole new definition")
                    .help("Use ALTER COLUMN or RENAME COLUMN, for one change at a time."));
            }
            None => return Err(missing),
        })
    }
}
