//! The steps that make a new list of columns: `select`, `withColumn`, `drop`, `agg` and the like.

use std::collections::HashMap;

use sqlparser::ast::{self, GroupByExpr, GroupByWithModifier};

use super::{
    Framed,
    columns::{self, Item},
};
use crate::{
    Error, Result,
    sql::{
        bind::{
            Attribute, Binder, Bound, Clause, same_name,
            scope::{Visibility, as_reference, find},
            select::Outputs,
        },
        frame::{Aggregate, Column, GroupingSets},
        limits,
        syntax::{pivot, tree},
        typed::Typed,
    },
};

/// How many replaced columns can still be reached, as in `df.withColumn("a", …).filter(df.a > 0)`.
pub const MAX_REPLACED: usize = 16;

impl Binder<'_> {
    pub(super) fn frame_select(&mut self, input: Framed, items: &[Column]) -> Result<Framed> {
        let items = columns::read_all(items)?;
        self.reshape(input, &items, None, |binder| items.iter().try_for_each(|item| binder.add_item(item)))
    }

    pub(super) fn with_columns(&mut self, input: Framed, columns: &[(String, Column)]) -> Result<Framed> {
        let items = named_items(columns)?;
        self.reshape(input, &items, None, |binder| {
            items.iter().try_for_each(|item| binder.add_item(item))?;
            let new = std::mem::take(&mut binder.frame.aliases);
            let mut values = binder.star(None)?;
            for value in new {
                let mut namesakes =
                    values.iter_mut().filter(|old| same_name(old.column_name(), &value.name)).peekable();
                match namesakes.peek() {
                    Some(_) => namesakes.for_each(|old| *old = value.clone()),
                    None => values.push(value),
                }
            }
            binder.frame.aliases = values;
            Ok(())
        })
    }

    pub(super) fn rename_columns(&mut self, input: Framed, names: &[String]) -> Result<Framed> {
        self.reshape(input, &[], None, |binder| {
            let values = binder.star(None)?;
            binder.frame.aliases = values.into_iter().zip(names).map(|(value, name)| value.named(name)).collect();
            Ok(())
        })
    }

    /// As in Spark, a column that is not there is no error.
    pub(super) fn drop_columns(&mut self, input: Framed, names: &[String], columns: &[Column]) -> Result<Framed> {
        let (attributes, mut dropped) = (&input.bound.attributes, Vec::new());
        for Item { expr, .. } in columns::read_all(columns)? {
            dropped.extend(match (as_reference(&expr), &expr) {
                (Some(reference), _) => attributes.iter().find(|column| column.origin == Some(reference.origin)),
                (_, ast::Expr::Identifier(name)) => find(attributes, &tree::name([name]))?.map(|(column, _)| column),
                (_, ast::Expr::CompoundIdentifier(parts)) => {
                    find(attributes, &tree::name(parts))?.filter(|(_, length)| *length == parts.len()).map(|it| it.0)
                }
                _ => None,
            });
        }
        let dropped: Vec<_> = dropped.into_iter().map(Attribute::expr).collect();
        self.reshape(input, &[], None, |binder| {
            let is_named = |value: &Typed| names.iter().any(|name| same_name(name, &value.name));
            binder.frame.aliases = binder.star(None)?;
            binder.frame.aliases.retain(|value| !is_named(value) && !dropped.contains(&value.expr));
            Ok(())
        })
    }

    pub(super) fn frame_aggregate(&mut self, input: Framed, aggregate: &Aggregate) -> Result<Framed> {
        let keys = columns::read_all(&aggregate.keys)?;
        let modifier = aggregate.sets.map(|sets| match sets {
            GroupingSets::Rollup => GroupByWithModifier::Rollup,
            GroupingSets::Cube => GroupByWithModifier::Cube,
        });
        let group_by =
            GroupByExpr::Expressions(keys.iter().map(|key| key.expr.clone()).collect(), Vec::from_iter(modifier));
        self.reshape(input, &keys, Some(group_by), |binder| {
            keys.iter().try_for_each(|key| binder.add_item(key))?;
            for key in &mut binder.frame.aliases {
                key.nulls.is_nullable |= aggregate.sets.is_some();
            }
            let items = columns::read_all(&aggregate.items)?;
            let Some((key, choices)) = &aggregate.pivot else {
                return items.iter().try_for_each(|item| binder.add_item(item));
            };
            let named = |items: Vec<Item>| items.into_iter().map(Item::named).collect::<Vec<_>>();
            let (made, key, choices) = (named(items), columns::read(key)?.expr, named(columns::read_all(choices)?));
            limits::check(made.len().saturating_mul(choices.len()), limits::COLUMNS, "columns in one pivot")?;
            let clause =
                pivot::Clause { is_unpivot: false, made: &made, key: &key, choices: &choices, includes_nulls: true };
            let keys = std::mem::take(&mut binder.frame.aliases);
            binder.frame.aliases = [keys, binder.pivoted(&clause)?.0].concat();
            Ok(())
        })
    }

    pub(super) fn frame_unpivot(
        &mut self,
        input: Framed,
        columns: &[Column],
        name: &str,
        value: &str,
    ) -> Result<Framed> {
        let choices: Vec<_> = columns::read_all(columns)?.into_iter().map(Item::named).collect();
        let [key, made] = [name, value].map(|name| ast::Expr::Identifier(columns::identifier(name)));
        let clause =
            pivot::Clause { is_unpivot: true, made: &[made], key: &key, choices: &choices, includes_nulls: true };
        self.pivot(input.bound.shown(), &clause).map(Framed::whole)
    }

    pub(super) fn add_item(&mut self, item: &Item) -> Result<()> {
        self.frame.clause = Clause::Select;
        let values = match &item.expr {
            star @ (ast::Expr::Wildcard(_) | ast::Expr::QualifiedWildcard(..)) if item.aliases.is_empty() => {
                self.arguments([star])?
            }
            expr => self.select_item(expr, &item.aliases)?,
        };
        self.frame.aliases.extend(values);
        Ok(())
    }

    /// `choose` leaves the new columns in the frame's aliases. A `window()` among `items` is added to the input first.
    fn reshape(
        &mut self,
        input: Framed,
        items: &[Item],
        group_by: Option<GroupByExpr>,
        choose: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<Framed> {
        let Bound { plan, attributes } = self.add_window_for(input.bound, items.iter().map(|item| &item.expr))?;
        let in_reach = attributes.iter().filter(|column| column.visibility != Visibility::Dropped).cloned().collect();
        self.within(in_reach, |binder| {
            choose(binder)?;
            limits::check(binder.frame.aliases.len(), limits::COLUMNS, "columns in one DataFrame")?;
            let items = binder.frame.aliases.clone();
            let by_id: HashMap<_, _> = attributes.iter().map(|column| (&column.id, column)).collect();
            let sources: Vec<_> = items.iter().map(|item| by_id.get(&item.expr.try_as_col()?.name).copied()).collect();
            let is_grouped = group_by.is_some() || !binder.frame.aggregates.is_empty();
            let is_shuffled = is_grouped || !binder.frame.windows.is_empty();

            let mut outputs = Outputs { items, having: None, qualify: None, order: Vec::new() };
            let group_by = group_by.unwrap_or(GroupByExpr::Expressions(Vec::new(), Vec::new()));
            let grouped = binder.group(plan, &group_by, is_grouped, &mut outputs)?;
            let windowed = binder.evaluate_windows(grouped)?;
            let exploded = binder.evaluate_generators(windowed)?;
            let drawn = binder.draw_once(exploded, &mut outputs.items, &mut [])?;

            let passed = |(item, source): (&Typed, &Option<&Attribute>)| {
                source.filter(|source| same_name(&source.name, item.column_name())).map(|source| source.id.clone())
            };
            let passed: Vec<_> = outputs.items.iter().zip(&sources).map(passed).collect();
            let hidden = if is_grouped { Vec::new() } else { left_behind(&attributes, &passed, &outputs.items) };
            let values = outputs.items.into_iter().chain(hidden.iter().map(Attribute::value)).collect();
            let mut bound = binder.project(drawn, values)?;
            let (shown, carried) = bound.attributes.split_at_mut(sources.len());
            for ((column, source), passed) in shown.iter_mut().zip(sources).zip(passed) {
                source.inspect(|source| column.inherit(source, passed.is_some()));
            }
            for (column, source) in carried.iter_mut().zip(&hidden) {
                column.inherit(source, true);
                column.visibility = source.visibility;
            }
            Ok(if is_shuffled { Framed::whole(bound) } else { Framed { bound, partitions: input.partitions } })
        })
    }
}

pub fn named_items(columns: &[(String, Column)]) -> Result<Vec<Item>> {
    let named = |(at, (name, column)): (usize, &(String, Column))| {
        if columns[..at].iter().any(|(earlier, _)| same_name(earlier, name)) {
            return Err(Error::new("COLUMN_ALREADY_EXISTS", format!("The new column `{name}` is given twice.")));
        }
        let mut item = columns::read(column)?;
        item.aliases = vec![columns::identifier(name)];
        Ok(item)
    };
    columns.iter().enumerate().map(named).collect()
}

/// The columns that a step does not pass on. As in Spark, a later filter or sort may still use them.
fn left_behind(input: &[Attribute], passed: &[Option<String>], shown: &[Typed]) -> Vec<Attribute> {
    let passed: std::collections::HashSet<_> = passed.iter().flatten().collect();
    let (mut hidden, mut replaced): (Vec<Attribute>, _) = (Vec::new(), 0);
    for column in input.iter().filter(|column| !passed.contains(&column.id)) {
        let mut column = column.clone();
        if matches!(column.visibility, Visibility::Shown | Visibility::Qualified | Visibility::Dropped) {
            let is_replaced =
                column.name.is_empty() || shown.iter().any(|it| same_name(it.column_name(), &column.name));
            if is_replaced && column.visibility != Visibility::Qualified {
                replaced += 1;
                if replaced > MAX_REPLACED {
                    continue;
                }
                column.name.clear();
            }
            column.visibility = Visibility::Dropped;
        }
        hidden.push(column);
    }
    hidden
}

impl Attribute {
    /// Takes what a column keeps when it is only selected. Under its own name it `is_same` column still.
    pub(super) fn inherit(&mut self, source: &Self, is_same: bool) {
        (self.metadata, self.units) = (source.metadata.clone(), source.units);
        if is_same {
            (self.origin, self.copied_for) = (source.origin, source.copied_for.clone());
            self.qualifier.clone_from(&source.qualifier);
        }
    }
}
