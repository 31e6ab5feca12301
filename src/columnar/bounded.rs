//! CHAR and VARCHAR. Both are stored as plain strings, and the column's metadata keeps its type as it was declared,
//! such as `array<varchar(3)>`. A length is checked on writing, and a CHAR is padded on reading.

use std::{collections::HashMap, fmt, sync::Arc};

use arrow::{
    array::{Array, ArrayRef, AsArray, StringArray},
    datatypes::{DataType, Field as ArrowField},
};

use super::{
    nested,
    schema::{Field, Schema, Type, key, same_name},
};
use crate::{Error, Result};

const MAX_DEPTH: usize = 64;
/// The most that padding may make of one column of one file.
const MAX_PADDED_BYTES: usize = 256_000_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Length {
    Char(usize),
    Varchar(usize),
}

/// Each bounded string of a column, with the path to it from there.
pub(crate) type Lengths = Vec<(Vec<String>, Length)>;

impl Length {
    /// Reads `char(3)` or `varchar(3)`.
    pub(crate) fn parse(declared: &str) -> Option<Self> {
        match declared.strip_suffix(')')?.split_once('(')? {
            ("char", size) => size.parse().ok().map(Self::Char),
            ("varchar", size) => size.parse().ok().map(Self::Varchar),
            _ => None,
        }
    }

    pub(crate) fn max(self) -> usize {
        let (Self::Char(max) | Self::Varchar(max)) = self;
        max
    }
}

impl fmt::Display for Length {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}({})", if matches!(self, Self::Char(_)) { "char" } else { "varchar" }, self.max())
    }
}

/// A column of a batch, with its declared type if that is bounded.
pub(crate) fn arrow_field(name: &str, data_type: DataType, declared: Option<&str>) -> ArrowField {
    let metadata = declared.map(|declared| (key::BOUNDED_STRING.to_owned(), declared.to_owned()));
    ArrowField::new(name, data_type, true).with_metadata(metadata.into_iter().collect::<HashMap<_, _>>())
}

pub(crate) fn lengths(field: &Field) -> Lengths {
    let mut found = Vec::new();
    if let Some(declared) = field.text(key::BOUNDED_STRING) {
        read_type(declared, &mut Vec::new(), &mut found);
    }
    found
}

/// Reads one type from the start of `text`, and gives the rest.
fn read_type<'a>(text: &'a str, path: &mut Vec<String>, found: &mut Lengths) -> Option<&'a str> {
    let (word, rest) = text.split_at(text.find(['<', '>', ',', '(']).unwrap_or(text.len()));
    if rest.starts_with('(') {
        let (leaf, rest) = text.split_at(text.find(')')? + 1);
        found.extend(Length::parse(leaf).map(|length| (path.clone(), length)));
        return Some(rest);
    }
    let Some(mut rest) = rest.strip_prefix('<').filter(|_| path.len() < MAX_DEPTH) else { return Some(rest) };
    let mut steps = if word == "map" { &[nested::KEY, nested::VALUE][..] } else { &[nested::ELEMENT] }.iter();
    while !rest.starts_with('>') {
        let member = rest.strip_prefix(',').unwrap_or(rest);
        let (step, member) = if word == "struct" { member.split_once(':')? } else { (*steps.next()?, member) };
        path.push(step.to_owned());
        rest = read_type(member, path, found)?;
        path.pop();
    }
    rest.strip_prefix('>')
}

/// Declares a column's type afresh. A path that leads to no string is dropped.
pub(crate) fn set_lengths(field: &mut Field, lengths: &Lengths) {
    let declared = spell(&field.data_type, &mut Vec::new(), lengths);
    if declared == type_name(&field.data_type) {
        field.metadata.shift_remove(key::BOUNDED_STRING);
    } else {
        field.metadata.insert(key::BOUNDED_STRING.to_owned(), declared.into());
    }
}

/// A type as `DESCRIBE` prints it.
pub(crate) fn type_name(data_type: &Type) -> String {
    spell(data_type, &mut Vec::new(), &Lengths::new())
}

fn spell(data_type: &Type, path: &mut Vec<String>, lengths: &Lengths) -> String {
    let own = lengths.iter().find(|(at, _)| nested::is_same_path(at, path));
    let mut members = data_type.members().into_iter().map(|(step, member)| {
        path.push(step.to_owned());
        let spelled = spell(member, path, lengths);
        path.pop();
        if data_type.as_struct().is_some() { format!("{step}:{spelled}") } else { spelled }
    });
    let mut around = |word: &str| format!("{word}<{}>", members.by_ref().collect::<Vec<_>>().join(","));
    match (data_type, own) {
        (Type::Struct(_), _) => around("struct"),
        (Type::Array { .. }, _) => around("array"),
        (Type::Map { .. }, _) => around("map"),
        (Type::Primitive(DataType::Utf8), Some((_, length))) => length.to_string(),
        (Type::Primitive(DataType::Int8), _) => "tinyint".to_owned(),
        (Type::Primitive(DataType::Int16), _) => "smallint".to_owned(),
        (Type::Primitive(DataType::Int32), _) => "int".to_owned(),
        (Type::Primitive(DataType::Int64), _) => "bigint".to_owned(),
        (other, _) => serde_json::Value::from(other.clone()).as_str().unwrap_or_default().to_owned(),
    }
}

/// Keeps each declared type in step with its column's fields. Spark looks for it only on the column itself.
pub(crate) fn normalize(schema: &mut Schema) {
    for column in &mut schema.fields {
        let mut all = lengths(column);
        take_inner(&mut column.data_type, &mut Vec::new(), &mut all);
        if !all.is_empty() {
            set_lengths(column, &all);
        }
    }
}

/// Keeps the lengths inside the field at `path`, which has just been renamed to `to`.
pub(crate) fn follow_rename(schema: &mut Schema, path: &[String], to: &str) {
    let Some((column, inside)) = path.split_first().filter(|(_, inside)| !inside.is_empty()) else { return };
    let Some(column) = schema.position(column).map(|at| &mut schema.fields[at]) else { return };
    let mut all = lengths(column);
    for (at, _) in all.iter_mut().filter(|(at, _)| at.len() >= inside.len() && nested::overlap(at, inside)) {
        to.clone_into(&mut at[inside.len() - 1]);
    }
    set_lengths(column, &all);
}

fn take_inner(data_type: &mut Type, path: &mut Vec<String>, all: &mut Lengths) {
    if let Type::Struct(schema) = data_type {
        for field in &mut schema.fields {
            let whole = |(rest, length): (Vec<String>, _)| {
                ([&path[..], std::slice::from_ref(&field.name), &rest].concat(), length)
            };
            all.extend(lengths(field).into_iter().map(whole));
            field.metadata.shift_remove(key::BOUNDED_STRING);
        }
    }
    for (step, member) in data_type.members_mut() {
        path.push(step.to_owned());
        take_inner(member, path, all);
        path.pop();
    }
}

/// Delta counts the spaces at the end of a value. Other systems forgive them.
pub(crate) fn check(field: &Field, values: &ArrayRef, counts_end_spaces: bool) -> Result<()> {
    for (path, length) in lengths(field) {
        let is_long = |text: &str| {
            if counts_end_spaces { text } else { text.trim_end_matches(' ') }.chars().count() > length.max()
        };
        if let Some(long) = find(values, &path, &is_long)? {
            let name = [std::slice::from_ref(&field.name), &path].concat().join(".");
            let message = format!("'{long}' is too long for {name}, a {length}.");
            return Err(Error::new("DELTA_EXCEED_CHAR_VARCHAR_LIMIT", message));
        }
    }
    Ok(())
}

fn find(values: &ArrayRef, path: &[String], wanted: &dyn Fn(&str) -> bool) -> Result<Option<String>> {
    let Some((step, rest)) = path.split_first() else {
        let mut texts = values.as_string_opt::<i32>().into_iter().flatten().flatten();
        return Ok(texts.find(|text| wanted(text)).map(str::to_owned));
    };
    let side = usize::from(step == nested::VALUE);
    let inside: Vec<ArrayRef> = match values.data_type() {
        DataType::List(_) => values.as_list::<i32>().iter().flatten().collect(),
        DataType::Map(..) => values.as_map().iter().flatten().map(|entries| entries.column(side).clone()).collect(),
        DataType::Struct(fields) => {
            let members = fields.iter().zip(nested::fields_of(values)?);
            members.filter(|(field, _)| same_name(field.name(), step)).map(|(_, member)| member).collect()
        }
        _ => Vec::new(),
    };
    inside.iter().find_map(|values| find(values, rest, wanted).transpose()).transpose()
}

/// Whether its values may be read longer than they are stored, and so lie outside its statistics.
pub(crate) fn is_padded(field: &Field) -> bool {
    lengths(field).iter().any(|(_, length)| matches!(length, Length::Char(_)))
}

/// A column's values, with each CHAR filled out with spaces.
pub(crate) fn pad(field: &Field, values: ArrayRef) -> Result<ArrayRef> {
    lengths(field).iter().try_fold(values, |values, (path, length)| match length {
        Length::Char(width) => pad_at(&values, path, *width),
        Length::Varchar(_) => Ok(values),
    })
}

pub(crate) fn pad_at(values: &ArrayRef, path: &[String], width: usize) -> Result<ArrayRef> {
    if let Some((step, rest)) = path.split_first() {
        let member = |(name, member): (&str, &ArrayRef)| {
            if same_name(name, step) { pad_at(member, rest, width) } else { Ok(member.clone()) }
        };
        let members = nested::members(values).into_iter().map(member).collect::<Result<_>>()?;
        return Ok(super::physical::rebuild(values, values.data_type(), members)?);
    }
    let Some(texts) = values.as_string_opt::<i32>() else { return Ok(values.clone()) };
    if width.saturating_mul(texts.len()) > MAX_PADDED_BYTES {
        return Err(Error::limit(format!("Padding these values to CHAR({width}) would take too much memory.")));
    }
    let padded = |text: &str| text.to_owned() + &" ".repeat(width.saturating_sub(text.chars().count()));
    Ok(Arc::new(texts.iter().map(|text| text.map(padded)).collect::<StringArray>()))
}
