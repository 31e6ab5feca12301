//! The columns that a MERGE sets, and the schema that the table needs for them.

use arrow::datatypes::DataType;

use crate::{
    Error, Result,
    columnar::{Field, Schema, Type, nested},
    delta::{
        features::type_widening::Widening,
        transaction::{definition, evolution::Evolution},
    },
    lab::binding::row_plan::{target_path, unknown_column},
    rules::WriteRules,
    sql::{
        Input,
        statement::{MergeAction, MergeClause, When},
    },
};

pub struct Targets<'a> {
    pub table: &'a Schema,
    pub source: &'a Schema,
    /// The table, then the source.
    pub inputs: &'a [Input; 2],
    pub evolves: bool,
    pub rules: WriteRules,
}

impl Targets<'_> {
    /// The clause, with each target as a plain path. Under schema evolution, one may be the source's alone.
    pub fn resolve(&self, clause: &MergeClause) -> Result<MergeClause> {
        let mut clause = clause.clone();
        let MergeAction::Assign(assignments) = &mut clause.action else { return Ok(clause) };
        let may_add = self.evolves && clause.when != When::NotMatchedBySource;
        let [own_name, source_name] = self.inputs.each_ref().map(|input| &input.qualifier);
        let new_under = if self.rules.analyzes_as_spark { source_name } else { own_name };
        let mut seen: Vec<Vec<String>> = Vec::new();
        for target in assignments.iter_mut().map(|assignment| &mut assignment.target) {
            let name = target.parts.join(".");
            let is_new = target_path(self.source, new_under, &target.parts).filter(|_| may_add);
            let path = target_path(self.table, own_name, &target.parts).or(is_new);
            let path = path.ok_or_else(|| unknown_column(self.table, &name).at(target.span))?.to_vec();
            if clause.when == When::NotMatched && path.len() > 1 {
                let message = format!("The INSERT of a MERGE takes whole columns, and {name} is a field of one.");
                return Err(Error::new("DELTA_UNSUPPORTED_NESTED_FIELD_IN_OPERATION", message).at(target.span));
            }
            if clause.when == When::NotMatched && seen.iter().any(|other| nested::overlap(other, &path)) {
                let message = format!("The INSERT lists {name} twice.");
                return Err(Error::new("DELTA_DUPLICATE_COLUMNS_ON_INSERT", message).at(target.span));
            }
            target.parts.clone_from(&path);
            seen.push(path);
        }
        Ok(clause)
    }

    /// Schema evolution takes in the parts of the source that some clause writes to. `clauses` are resolved.
    pub fn schema(&self, clauses: &[MergeClause], widening: Widening) -> Result<Schema> {
        let mut paths: Vec<&[String]> = Vec::new();
        for clause in clauses.iter().filter(|clause| self.evolves && clause.when != When::NotMatchedBySource) {
            match &clause.action {
                MergeAction::AllColumns => paths.push(&[]),
                MergeAction::Assign(assignments) => paths.extend(assignments.iter().map(|it| &it.target.parts[..])),
                MergeAction::Delete => {}
            }
        }
        let written = written(self.source, &paths);
        if !self.rules.analyzes_as_spark {
            return Ok(definition::merge_schemas(self.table, &written));
        }
        let merged = Evolution { widening, casts: true }.merge(self.table, &written)?;
        if let Some(field) = merged.all_fields().iter().find(|field| field.data_type == Type::Primitive(DataType::Null))
        {
            let message = format!("MERGE cannot write a table whose column {} has no type.", field.name);
            return Err(Error::new("DELTA_MERGE_ADD_VOID_COLUMN", message).help("CAST the NULL to a type."));
        }
        Ok(merged)
    }
}

/// The fields on these paths. An empty path stands for them all.
fn written(source: &Schema, paths: &[&[String]]) -> Schema {
    if paths.iter().any(|path| path.is_empty()) {
        return source.clone();
    }
    let kept = |field: &Field| {
        let leads_here = |path: &&&[String]| nested::overlap(path, std::slice::from_ref(&field.name));
        let inside: Vec<&[String]> = paths.iter().filter(leads_here).map(|path| &path[1..]).collect();
        match field.data_type.as_struct() {
            _ if inside.iter().any(|path| path.is_empty()) => Some(field.clone()),
            Some(inner) if !inside.is_empty() => Some(Field::new(&field.name, Type::Struct(written(inner, &inside)))),
            _ => None,
        }
    };
    Schema { fields: source.fields.iter().filter_map(kept).collect() }
}
