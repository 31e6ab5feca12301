//! What a query reads in the Redshift model: its tables, two of its system views, and the lab's own views.

use std::sync::Arc;

use arrow::{
    array::{ArrayRef, RecordBatch},
    datatypes::{
        DataType::{Decimal128, Int32, Int64, Utf8},
        SchemaRef,
    },
};
use serde_json::json;

use crate::{
    Error, Result,
    columnar::{Expression, ExpressionRef, types},
    lab::{
        rows,
        state::{SharedTrace, State, TableId, catalog::LAB_DATABASE},
    },
    redshift::{Block, DATABASE, Table, settings::Settings, zones},
    sql::{
        Session,
        catalog::{Catalog, Moment, Relation, Source},
        statement::{Name, Statement},
    },
    view::BlockScan,
};

const SYSTEM_VIEWS: [&str; 6] = ["svv_", "stv_", "stl_", "svl_", "sys_", "pg_"];

/// Resolves names against the model as a statement found it.
pub struct RedshiftResolver<'a> {
    pub lab: &'a State,
    pub trace: &'a SharedTrace,
    /// It answers for `lab.files` and the rest.
    pub lab_views: &'a dyn Catalog,
}

struct Blocks {
    trace: SharedTrace,
    name: String,
    key: String,
    table: Arc<Table>,
}

/// What a block is called among the files that a statement weighed.
pub fn block_name(key: &str, block: &Block) -> String {
    format!("{}#{}", String::from(TableId::Redshift(key.to_owned())), block.number)
}

/// The numbers of the unmarked rows in the blocks that zone maps do not rule out.
pub fn scan(
    trace: &SharedTrace,
    name: &str,
    key: &str,
    table: &Table,
    condition: Option<&dyn Expression>,
) -> Result<Vec<u32>> {
    let zones::Selection { scanned, skipped } = zones::select(table, condition)?;
    let visible = table.visible(&scanned);
    let mut trace = trace.get();
    for (blocks, was_scanned) in [(&skipped, false), (&scanned, true)] {
        blocks.iter().for_each(|block| *trace.files_weighed.entry(block_name(key, block)).or_default() |= was_scanned);
    }
    trace.blocks.push(BlockScan {
        table: name.to_owned(),
        blocks_scanned: scanned.len() as u64,
        blocks_skipped: skipped.len() as u64,
        marked_rows: (scanned.iter().map(|block| block.rows.len()).sum::<usize>() - visible.len()) as u64,
    });
    Ok(visible)
}

impl RedshiftResolver<'_> {
    pub fn session(&self) -> Session<'_> {
        self.lab.session(self)
    }

    pub(super) fn settings(&self) -> Result<Settings> {
        Settings::read(&self.lab.settings.0)
    }

    pub(super) fn table(&self, name: &Name) -> Result<(String, Arc<Table>)> {
        let found = self.lab.cluster.key(&name.parts).and_then(|key| Ok((self.lab.cluster.table(&key)?.clone(), key)));
        let (table, key) = found.map_err(|error| error.at(name.span))?;
        self.trace.get().table.get_or_insert_with(|| TableId::Redshift(key.clone()));
        Ok((key, table))
    }

    /// As in Redshift, it leaves out tables with no rows. The figures that the model has no basis for are NULL.
    fn table_info(&self) -> Result<RecordBatch> {
        let percent = || Decimal128(5, 2);
        let columns = [
            ("database", Utf8),
            ("schema", Utf8),
            ("table_id", Int64),
            ("table", Utf8),
            ("sortkey1", Utf8),
            ("sortkey_num", Int32),
            ("size", Int64),
            ("tbl_rows", Int64),
            ("estimated_visible_rows", Int64),
            ("unsorted", percent()),
            ("stats_off", percent()),
            ("pct_used", percent()),
            ("skew_rows", percent()),
            ("vacuum_sort_benefit", percent()),
        ];
        let row = |(key, table): (&String, &Arc<Table>)| {
            let ((schema, name), total) = (key.split_once('.')?, table.rows().num_rows());
            let first_key = match table.key.columns.first() {
                Some(_) if table.key.is_interleaved => "INTERLEAVED",
                Some(first) => &table.schema.fields[*first].name,
                None => "AUTO(SORTKEY)",
            };
            let (width, size, visible) = (table.key.columns.len(), table.blocks().len(), total - table.marked_rows());
            let unsorted = table.unsorted_percent().map(|percent| format!("{percent:.2}"));
            (total > 0)
                .then(|| json!([DATABASE, schema, table.id, name, first_key, width, size, total, visible, unsorted]))
        };
        rows::build(&columns, self.lab.cluster.tables.iter().filter_map(row))
    }

    fn interleaved_columns(&self) -> Result<RecordBatch> {
        let columns = [
            ("tbl", Int64),
            ("col", Int32),
            ("interleaved_skew", Decimal128(19, 2)),
            ("last_reindex", types::timestamp()),
        ];
        let mut lines = Vec::new();
        for table in self.lab.cluster.tables.values() {
            let analysed = table.last_analysed().map(rows::instant);
            let line = |(column, skew)| json!([table.id, column, format!("{skew:.2}"), analysed]);
            lines.extend(table.key.columns.iter().zip(table.skew()?).map(line));
        }
        rows::build(&columns, lines)
    }
}

impl Catalog for RedshiftResolver<'_> {
    fn relation(&self, name: &Name, moment: Option<Moment>) -> Result<Relation> {
        if moment.is_some() {
            return Err(Error::new(
                "LAB_REDSHIFT_NO_TIME_TRAVEL",
                "Redshift keeps no versions of a table to travel to.",
            )
            .help("A row that is marked as deleted is still on disk, but no query can read it.")
            .at(name.span));
        }
        let lower: Vec<String> = name.parts.iter().map(|part| part.to_lowercase()).collect();
        let source: Arc<dyn Source> =
            match (self.table(name), &lower.iter().map(String::as_str).collect::<Vec<_>>()[..]) {
                (Ok((key, table)), _) => {
                    let name = self.lab.cluster.short_name(&key).to_owned();
                    Arc::new(Blocks { trace: self.trace.clone(), name, key, table })
                }
                (_, [LAB_DATABASE, _]) => return self.lab_views.relation(name, None),
                (_, ["svv_table_info"] | ["pg_catalog", "svv_table_info"]) => Arc::new(self.table_info()?),
                (_, ["svv_interleaved_columns"] | ["pg_catalog", "svv_interleaved_columns"]) => {
                    Arc::new(self.interleaved_columns()?)
                }
                (_, [.., view]) if SYSTEM_VIEWS.iter().any(|prefix| view.starts_with(prefix)) => {
                    return Err(Error::unsupported(format!("Redshift's {view}"))
                        .help("The model has svv_table_info and svv_interleaved_columns.")
                        .at(name.span));
                }
                (Err(missing), _) => return Err(missing),
            };
        Ok(Relation::Table(source))
    }

    fn table_function(&self, _: &str, _: &[ArrayRef]) -> Result<Option<Arc<dyn Source>>> {
        Ok(None)
    }

    fn describe(&self, _: &Statement) -> Result<Arc<dyn Source>> {
        Err(Error::new("LAB_REDSHIFT_NO_TIME_TRAVEL", "Redshift keeps no history of a table to describe."))
    }

    fn current_catalog(&self) -> String {
        DATABASE.to_owned()
    }

    fn current_database(&self) -> String {
        self.lab.cluster.search_path.clone()
    }

    /// These notes say what Spark or Databricks would do.
    fn note(&self, _: String) {}
}

impl Source for Blocks {
    fn schema(&self) -> SchemaRef {
        self.table.schema.arrow()
    }

    fn row_count(&self) -> Option<u64> {
        None
    }

    fn scan(&self, columns: &[usize], filter: Option<ExpressionRef>, _: Option<usize>) -> Result<Vec<RecordBatch>> {
        let visible = scan(&self.trace, &self.name, &self.key, &self.table, filter.as_deref())?;
        Ok(vec![self.table.take(&visible)?.project(columns)?])
    }
}
