//! `DROP FEATURE`, `GENERATE` and `VACUUM USING INVENTORY`: Delta's commands that the released `Statement` cannot hold.

use sqlparser::tokenizer::Token;

use super::cursor::Cursor;
use crate::{
    Error, Result,
    sql::statement::{Name, Query, Statement},
};

pub enum Maintenance {
    DropFeature { table: Name, feature: String, truncates_history: bool },
    Generate { table: Name, mode: String },
    Vacuum { table: Name, inventory: Inventory, retain_hours: Option<f64>, dry_run: bool, lite: bool },
}

pub enum Inventory {
    Table(Name),
    Query(Query),
}

impl Cursor<'_, '_> {
    pub fn maintenance(&mut self) -> Result<Option<Maintenance>> {
        match self.take_any(&["ALTER TABLE", "GENERATE", "VACUUM"]) {
            Some("ALTER TABLE") => {
                let table = self.name()?;
                self.after("DROP FEATURE", |cursor| {
                    let feature = cursor.maybe_string().map_or_else(|| cursor.identifier(), Ok)?;
                    Ok(Maintenance::DropFeature { table, feature, truncates_history: cursor.take("TRUNCATE HISTORY") })
                })
            }
            Some("GENERATE") => {
                let mode = self.identifier()?;
                self.expect("FOR TABLE")?;
                Ok(Some(Maintenance::Generate { table: self.name()?, mode }))
            }
            Some(_) => self.vacuum_using_inventory(),
            None => Ok(None),
        }
    }

    fn vacuum_using_inventory(&mut self) -> Result<Option<Maintenance>> {
        let mut inventory = None;
        let vacuum = self.vacuum_with(|cursor| {
            while cursor.at("USING INVENTORY") {
                let span = cursor.span();
                if inventory.replace(cursor.inventory()?).is_some() {
                    return Err(Error::new("DUPLICATE_CLAUSES", "USING INVENTORY may be given only once.").at(span));
                }
            }
            Ok(())
        })?;
        let (Statement::Vacuum { table, retain_hours, dry_run, lite }, Some(inventory)) = (vacuum, inventory) else {
            return Ok(None);
        };
        Ok(Some(Maintenance::Vacuum { table, inventory, retain_hours, dry_run, lite }))
    }

    fn inventory(&mut self) -> Result<Inventory> {
        self.expect("USING INVENTORY")?;
        match self.peek(0) {
            Token::LParen => self.bracketed(Self::query).map(Inventory::Query),
            _ => self.name().map(Inventory::Table),
        }
    }
}
