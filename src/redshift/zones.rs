//! Zone maps: each block's least and greatest value of each column, which let a filter skip it unread.
//!
//! Marked rows count, so a DELETE narrows no zone map. Only rewriting the block does.

use std::cmp::Ordering;

use arrow::array::{Array, ArrayRef, AsArray};

use super::{Block, Table, order::comparator};
use crate::{
    Result,
    columnar::{Bounds, Comparison, Expression, floats::with_normal_floats},
};

#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub scanned: Vec<Block>,
    pub skipped: Vec<Block>,
}

pub fn select(table: &Table, condition: Option<&dyn Expression>) -> Result<Selection> {
    let blocks = table.blocks();
    let wanted = may_match(table, &blocks, &condition.map_or(Bounds::Unknown, |condition| condition.bounds()))?;
    let (scanned, skipped) = blocks.into_iter().partition(|block| wanted[block.number]);
    Ok(Selection { scanned, skipped })
}

/// For each block, the rows that hold its least and its greatest value, unless it has only NULL.
pub fn extremes(values: &ArrayRef, blocks: &[Block]) -> Result<Vec<Option<(usize, usize)>>> {
    let compare = comparator(values, values)?;
    let of = |block: &Block| {
        let known = || block.rows.clone().filter(|row| values.is_valid(*row));
        known().min_by(|left, right| compare(*left, *right)).zip(known().max_by(|left, right| compare(*left, *right)))
    };
    Ok(blocks.iter().map(of).collect())
}

fn may_match(table: &Table, blocks: &[Block], bounds: &Bounds) -> Result<Vec<bool>> {
    // The model has no structs, so a path is one position.
    let values = |path: &[usize]| table.rows.column(path[0]);
    Ok(match bounds {
        Bounds::Unknown => vec![true; blocks.len()],
        Bounds::All(parts) | Bounds::Any(parts) => {
            let needs_all = matches!(bounds, Bounds::All(_));
            let mut verdicts = vec![needs_all; blocks.len()];
            for part in parts {
                for (verdict, may) in verdicts.iter_mut().zip(may_match(table, blocks, part)?) {
                    *verdict = if needs_all { *verdict && may } else { *verdict || may };
                }
            }
            verdicts
        }
        Bounds::IsNull(column) | Bounds::IsNotNull(column) => {
            let wants_null = matches!(bounds, Bounds::IsNull(_));
            let holds = |block: &Block| block.rows.clone().any(|row| values(column).is_null(row) == wants_null);
            blocks.iter().map(holds).collect()
        }
        Bounds::StartsWith { column, prefix } => {
            let Some(texts) = values(column).as_string_opt::<i32>() else { return Ok(vec![true; blocks.len()]) };
            let reaches = |(least, greatest): (usize, usize)| {
                let (least, greatest) = (texts.value(least), texts.value(greatest));
                (least <= prefix.as_str() || least.starts_with(prefix)) && greatest >= prefix.as_str()
            };
            extremes(values(column), blocks)?.into_iter().map(|zone| zone.is_some_and(reaches)).collect()
        }
        Bounds::Compare { column, comparison, value } => {
            let values = with_normal_floats(values(column));
            let compare = comparator(&values, &with_normal_floats(value))?;
            let reaches = |(least, greatest)| admits(*comparison, compare(least, 0), compare(greatest, 0));
            extremes(&values, blocks)?.into_iter().map(|zone| zone.is_some_and(reaches)).collect()
        }
    })
}

/// Whether a range may hold a match, from how its two ends compare with the value.
fn admits(comparison: Comparison, least: Ordering, greatest: Ordering) -> bool {
    match comparison {
        Comparison::Equal => least.is_le() && greatest.is_ge(),
        Comparison::NotEqual => least.is_ne() || greatest.is_ne(),
        Comparison::Less => least.is_lt(),
        Comparison::LessOrEqual => least.is_le(),
        Comparison::Greater => greatest.is_gt(),
        Comparison::GreaterOrEqual => greatest.is_ge(),
    }
}
