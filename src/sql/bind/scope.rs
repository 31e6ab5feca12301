//! Which column a name means.

use std::{collections::BTreeSet, sync::Arc};

use arrow::datatypes::{DataType, Field, FieldRef};
use datafusion_common::{Column, TableReference, utils::datafusion_strsim::levenshtein};
use datafusion_expr::{Expr, expr::Placeholder};
use sqlparser::ast;

use super::{Binder, same_name};
use crate::{
    Error, Result,
    sql::{
        frame::{FrameId, Origin, Reference},
        functions,
        nulls::Nulls,
        statement::Name,
        syntax::tree,
        typed::{Bulk, Typed},
        values::interval::Interval,
    },
    words,
};

/// DataFusion qualifies the columns of a scan by a table's name. Ids are unique, so all scans share one.
pub const SCAN: &str = "scan";

/// A column that a query can name.
#[derive(Clone)]
pub struct Attribute {
    pub id: String,
    pub name: String,
    pub qualifier: Vec<String>,
    pub data_type: DataType,
    pub visibility: Visibility,
    pub is_scanned: bool,
    /// That of the expression behind it, which the optimizer may put in its place.
    pub bulk: Bulk,
    pub bounded: Option<String>,
    pub nulls: Nulls,
    /// The rest matter only to DataFrames.
    pub origin: Option<Origin>,
    /// For the right side's copy of a column that both sides of a join have, the frames behind that side.
    pub copied_for: Option<Arc<BTreeSet<FrameId>>>,
    /// Its comment and the like, as JSON.
    pub metadata: Option<Arc<str>>,
    /// Those that an interval was written in.
    pub units: Option<Interval>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Visibility {
    Shown,
    /// What `*` leaves out, and `t.*` does not: the copy of a `USING` column. Also the column that `window` adds.
    Qualified,
    /// `_metadata`, which no star includes.
    ByName,
    /// A column that a DataFrame has left out, which only a filter or a sort may name.
    Dropped,
    /// The number of a DataFrame's partition. It has no name.
    Partition,
}

impl Attribute {
    pub fn new(id: String, name: &str, data_type: DataType) -> Self {
        Self {
            id,
            name: name.to_owned(),
            qualifier: Vec::new(),
            data_type,
            visibility: Visibility::Shown,
            is_scanned: false,
            bulk: Bulk::LEAF,
            bounded: None,
            nulls: Nulls::ANYWHERE,
            origin: None,
            copied_for: None,
            metadata: None,
            units: None,
        }
    }

    pub fn field(&self) -> FieldRef {
        Arc::new(Field::new(&self.id, self.data_type.clone(), true))
    }

    pub fn expr(&self) -> Expr {
        Expr::Column(Column::new(self.is_scanned.then(|| TableReference::bare(SCAN)), &self.id))
    }

    pub fn value(&self) -> Typed {
        Typed {
            label: Some(self.name.clone()),
            bulk: self.bulk,
            bounded: self.bounded.clone(),
            nulls: self.nulls.clone(),
            metadata: self.metadata.clone(),
            ..Typed::leaf(self.expr(), self.data_type.clone()).named(&self.name)
        }
    }

    /// This column, read from inside a subquery or a lambda, where the optimizer must take it for a constant.
    pub fn parameter(&self) -> Typed {
        Typed {
            expr: Expr::Placeholder(Placeholder::new_with_field(self.id.clone(), Some(self.field()))),
            ..self.value()
        }
    }

    pub fn is_under(&self, qualifier: &[String]) -> bool {
        let mut pairs = self.qualifier.iter().rev().zip(qualifier.iter().rev());
        qualifier.len() <= self.qualifier.len() && pairs.all(|(own, asked)| same_name(own, asked))
    }

    /// A DataFrame may select one column twice.
    fn is_same_as(&self, other: &Self) -> bool {
        let is_copied = self.copied_for.is_some() || other.copied_for.is_some();
        self.id == other.id || (self.origin.is_some() && self.origin == other.origin && !is_copied)
    }

    fn full_name(&self) -> String {
        self.qualifier.last().map_or(format!("`{}`", self.name), |table| format!("`{table}`.`{}`", self.name))
    }
}

/// Where an expression stands, which settles what it may hold.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Clause {
    /// Anywhere that takes a plain value: no aggregates and no windows.
    #[default]
    Value,
    On,
    Where,
    GroupBy,
    Select,
    Having,
    Qualify,
    OrderBy,
}

/// What is known while one `SELECT` is bound.
#[derive(Default)]
pub struct Frame {
    pub attributes: Vec<Attribute>,
    pub clause: Clause,
    /// The select list so far.
    pub aliases: Vec<Typed>,
    pub variables: Vec<Attribute>,
    pub in_aggregate: bool,
    pub has_distinct_aggregate: bool,
    pub in_window: bool,
    /// In a `PIVOT`, the rows that the column being made is about.
    pub pivot_filter: Option<Typed>,
    /// Each with the column that will hold its value.
    pub aggregates: Vec<(Attribute, Expr)>,
    pub windows: Vec<(Attribute, Expr)>,
    pub generators: Vec<(Attribute, Expr)>,
    pub named_windows: Vec<ast::NamedWindowDefinition>,
}

impl Binder<'_> {
    pub(super) fn resolve(&mut self, name: &Name) -> Result<Option<Typed>> {
        let frame = &self.frame;
        let variable = frame
            .variables
            .iter()
            .rev()
            .find(|variable| name.parts.first().is_some_and(|first| same_name(first, &variable.name)));
        if let Some(variable) = variable {
            return fields(variable.parameter().named("namedlambdavariable()"), &name.parts, 1).map(Some);
        }
        let sees_output =
            matches!(frame.clause, Clause::Having | Clause::Qualify | Clause::OrderBy) && !frame.in_aggregate;
        if sees_output && let Some(alias) = self.alias(name)? {
            return Ok(Some(alias));
        }
        if let Some((attribute, length)) = find(&frame.attributes, name)? {
            return fields(as_typed(attribute.value(), name, length), &name.parts, length).map(Some);
        }
        if !matches!(frame.clause, Clause::Where)
            && let Some(alias) = self.alias(name)?
        {
            return Ok(Some(alias));
        }
        for (position, frame) in self.outer_frames.iter().enumerate().rev() {
            if let Some((attribute, length)) = find(&frame.attributes, name)? {
                self.outer_references.push((position, attribute.clone()));
                return fields(as_typed(attribute.parameter(), name, length), &name.parts, length).map(Some);
            }
        }
        Ok(None)
    }

    fn alias(&self, name: &Name) -> Result<Option<Typed>> {
        let first = name.parts.first().map_or("", String::as_str);
        let mut found = self.frame.aliases.iter().filter(|alias| same_name(alias.column_name(), first));
        let Some(alias) = found.next().filter(|alias| name.parts.len() == 1 || alias.data_type.is_nested()) else {
            return Ok(None);
        };
        let is_lateral = self.frame.clause == Clause::Select;
        if found.any(|other| other.expr != alias.expr) {
            let class = if is_lateral { "AMBIGUOUS_LATERAL_COLUMN_ALIAS" } else { "AMBIGUOUS_REFERENCE" };
            return Err(Error::new(class, format!("More than one item of the SELECT is called `{first}`.")));
        }
        if is_lateral && (self.frame.in_aggregate || self.frame.in_window) {
            let place = if self.frame.in_window { "WINDOW" } else { "AGGREGATE_FUNC" };
            let message = format!("`{first}` is named in this same SELECT, so an aggregate or a window cannot use it.");
            return Err(Error::new(&format!("UNSUPPORTED_FEATURE.LATERAL_COLUMN_ALIAS_IN_{place}"), message)
                .help("Repeat the expression, or name it in a subquery."));
        }
        let mut value = as_typed(alias.clone(), name, 1);
        if is_lateral {
            value.name = format!("lateralAliasReference({first})");
        }
        fields(value, &name.parts, 1).map(Some)
    }

    pub(super) fn unresolved(&self, name: &Name) -> Error {
        let message = format!("There is no column called `{}` here.", name.parts.join("`.`"));
        // Comparing names takes time by the square of their length.
        let start = |name: &str| name.chars().take(100).flat_map(char::to_lowercase).collect::<String>();
        let wanted = name.parts.last().map(|last| start(last)).unwrap_or_default();
        let mut known: Vec<_> =
            self.frame.attributes.iter().filter(|column| column.visibility == Visibility::Shown).collect();
        known.retain(|column| !column.name.is_empty());
        known.sort_by_cached_key(|column| levenshtein(&start(&column.name), &wanted));
        let shown =
            |column: &&Attribute| if name.parts.len() > 1 { column.full_name() } else { format!("`{}`", column.name) };
        let known: Vec<_> = known.iter().take(5).map(shown).collect();
        if known.is_empty() {
            return Error::new("UNRESOLVED_COLUMN.WITHOUT_SUGGESTION", message)
                .help("If you mean text, put it in quotes.");
        }
        Error::new("UNRESOLVED_COLUMN.WITH_SUGGESTION", message)
            .help(format!("The nearest names are {}.", words::list(&known, 5)))
    }
}

/// The column that `name` starts with, and how many of its parts that takes. A longer qualifier wins.
pub fn find<'a>(attributes: &'a [Attribute], name: &Name) -> Result<Option<(&'a Attribute, usize)>> {
    for is_shown in [true, false] {
        for length in (1..=name.parts.len()).rev() {
            let Some((column, qualifier)) = name.parts.get(..length).and_then(<[_]>::split_last) else { continue };
            let visible = attributes.iter().filter(|attribute| (attribute.visibility == Visibility::Shown) == is_shown);
            let found: Vec<_> = visible
                .filter(|attribute| same_name(&attribute.name, column) && attribute.is_under(qualifier))
                .collect();
            match found.as_slice() {
                [] => {}
                [first, rest @ ..] if rest.iter().all(|other| other.is_same_as(first)) => {
                    return Ok(Some((first, length)));
                }
                several => {
                    let meanings: Vec<_> = several.iter().map(|attribute| attribute.full_name()).collect();
                    let message = format!("`{column}` fits more than one column: {}.", words::list(&meanings, 5));
                    return Err(
                        Error::new("AMBIGUOUS_REFERENCE", message).help("Put its table's name or alias before it.")
                    );
                }
            }
        }
    }
    Ok(None)
}

/// A result's column is spelled as the query spells it, not as the table does.
fn as_typed(value: Typed, name: &Name, length: usize) -> Typed {
    let typed = name.parts.get(length - 1).cloned().unwrap_or_default();
    let mut value = value.named(&typed);
    value.label = Some(typed);
    value
}

pub fn fields(value: Typed, parts: &[String], skip: usize) -> Result<Typed> {
    parts.iter().skip(skip).try_fold(value, |value, name| {
        let mut field = functions::field(value, name)?;
        field.label = Some(name.clone());
        Ok(field)
    })
}

/// A DataFrame's `df.a`. In a tree it is a made-up name, which holds its JSON.
pub fn as_reference(expr: &ast::Expr) -> Option<Reference> {
    match expr {
        ast::Expr::Identifier(name) if name.quote_style == Some(tree::MADE_UP) => {
            serde_json::from_str(&name.value).ok()
        }
        _ => None,
    }
}
