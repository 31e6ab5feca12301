//! Finds the part of a condition that a file's statistics can rule out.

use std::cmp::Ordering;

use arrow::datatypes::DataType;
use datafusion_common::ScalarValue;
use datafusion_expr::{BinaryExpr, Expr, Operator};

use super::Slot;
use crate::{
    columnar::{Bounds, ColumnPath, Comparison, zone::Zone},
    sql::values::{Value, cast, types},
};

/// The name of a function that just gives the condition inside it.
pub const SEALED: &str = "sealed";

const NEVER: Bounds = Bounds::Any(Vec::new());

/// What a row must be like for `condition` to come out as `wanted`, and not as null.
pub fn of(condition: &Expr, wanted: bool, slots: &[Slot]) -> Bounds {
    let bounds = match condition {
        Expr::Literal(truth, _) => Some(if *truth == wanted.into() { Bounds::All(Vec::new()) } else { NEVER }),
        Expr::Not(inner) => Some(of(inner, !wanted, slots)),
        Expr::IsNull(inner) => Operand::of(inner, slots).map(|operand| operand.is_null(wanted)),
        Expr::IsNotNull(inner) => Operand::of(inner, slots).map(|operand| operand.is_null(!wanted)),
        Expr::BinaryExpr(BinaryExpr { left, op, right }) if op.is_logic_operator() => {
            let sides = vec![of(left, wanted, slots), of(right, wanted, slots)];
            Some(if (*op == Operator::And) == wanted { Bounds::All(sides) } else { Bounds::Any(sides) })
        }
        Expr::BinaryExpr(BinaryExpr { left, op, right }) => {
            comparison(left, *op, right, wanted, slots).or_else(|| comparison(right, op.swap()?, left, wanted, slots))
        }
        Expr::ScalarFunction(call) if call.name() == SEALED => call.args.first().map(|inner| of(inner, wanted, slots)),
        Expr::ScalarFunction(call) if call.name() == "in" => membership(&call.args, wanted, slots),
        Expr::ScalarFunction(call) if matches!(call.name(), "like" | "startswith") => {
            prefix(call.name(), &call.args, slots).filter(|_| wanted)
        }
        _ => Operand::of(condition, slots).and_then(|flag| flag.compare(Comparison::Equal, &wanted.into())),
    };
    bounds.unwrap_or(Bounds::Unknown)
}

fn comparison(column: &Expr, operator: Operator, value: &Expr, wanted: bool, slots: &[Slot]) -> Option<Bounds> {
    let (operand, value) = (Operand::of(column, slots)?, value.as_literal()?);
    let comparison = match if wanted { operator } else { operator.negate()? } {
        Operator::IsNotDistinctFrom | Operator::IsDistinctFrom if value.is_null() => {
            return Some(operand.is_null(wanted));
        }
        Operator::IsDistinctFrom => {
            return Some(Bounds::Any(vec![operand.is_null(true), operand.compare(Comparison::NotEqual, value)?]));
        }
        Operator::Eq | Operator::IsNotDistinctFrom => Comparison::Equal,
        Operator::NotEq => Comparison::NotEqual,
        Operator::Lt => Comparison::Less,
        Operator::LtEq => Comparison::LessOrEqual,
        Operator::Gt => Comparison::Greater,
        Operator::GtEq => Comparison::GreaterOrEqual,
        _ => return None,
    };
    operand.compare(comparison, value)
}

fn membership(arguments: &[Expr], wanted: bool, slots: &[Slot]) -> Option<Bounds> {
    let (column, items) = arguments.split_first()?;
    let tests =
        items.iter().map(|item| comparison(column, Operator::Eq, item, wanted, slots).unwrap_or(Bounds::Unknown));
    Some(if wanted { Bounds::Any(tests.collect()) } else { Bounds::All(tests.collect()) })
}

fn prefix(function: &str, arguments: &[Expr], slots: &[Slot]) -> Option<Bounds> {
    let [column, Expr::Literal(ScalarValue::Utf8(Some(text)), _)] = arguments else { return None };
    let operand = Operand::of(column, slots).filter(|operand| *operand.data_type == DataType::Utf8)?;
    let prefix = if function == "like" { text.split(['%', '_', '\\']).next()? } else { text };
    (!prefix.is_empty()).then(|| Bounds::StartsWith { column: operand.path, prefix: prefix.to_owned() })
}

/// A column or a field of one, perhaps widened by a cast that keeps its values apart and in order.
struct Operand<'a> {
    path: ColumnPath,
    data_type: &'a DataType,
}

impl<'a> Operand<'a> {
    fn of(expr: &Expr, slots: &'a [Slot]) -> Option<Self> {
        if let Expr::Column(column) = expr {
            let slot = slots.iter().find(|slot| *slot.field.name() == column.name)?;
            return Some(Self { path: vec![slot.position], data_type: slot.field.data_type() });
        }
        let Expr::ScalarFunction(call) = expr else { return None };
        let mut operand = Self::of(call.args.first()?, slots)?;
        match (call.name(), call.args.get(1).and_then(Expr::as_literal), operand.data_type) {
            ("cast", ..) => Some(operand)
                .filter(|operand| call.func.return_type(&[]).is_ok_and(|to| widens(operand.data_type, &to))),
            ("field", Some(ScalarValue::Int32(Some(index))), DataType::Struct(fields)) => {
                operand.path.push(*index as usize);
                Some(Self { data_type: fields.get(*index as usize)?.data_type(), ..operand })
            }
            _ => None,
        }
    }

    fn is_null(&self, wanted: bool) -> Bounds {
        if wanted { Bounds::IsNull(self.path.clone()) } else { Bounds::IsNotNull(self.path.clone()) }
    }

    /// Brings `value` back to the column's type. For an INT, `> 2.5` is `> 2`, and `= 2.5` never holds.
    fn compare(&self, comparison: Comparison, value: &ScalarValue) -> Option<Bounds> {
        use Comparison::*;
        if value.is_null() {
            return Some(NEVER);
        }
        let wide = value.to_array().ok().filter(|_| !self.data_type.is_nested())?;
        let narrow = cast::cast(&wide, self.data_type).ok()?;
        let restored = Value::read(&cast::cast(&narrow, wide.data_type()).ok()?).ok()?;
        let comparison = match (restored.cmp(&Value::read(&wide).ok()?), comparison) {
            (Ordering::Equal, same) => same,
            (_, Equal) => return Some(NEVER),
            (_, NotEqual) => return Some(self.is_null(false)),
            (Ordering::Less, Less | LessOrEqual) => LessOrEqual,
            (Ordering::Less, _) => Greater,
            (Ordering::Greater, Less | LessOrEqual) => Less,
            (Ordering::Greater, _) => GreaterOrEqual,
        };
        (narrow.null_count() == 0).then(|| Bounds::Compare { column: self.path.clone(), comparison, value: narrow })
    }
}

fn widens(from: &DataType, to: &DataType) -> bool {
    match (types::digits(from), types::digits(to)) {
        (Some((precision, scale)), Some((wide, wide_scale))) => {
            wide_scale >= scale && wide - wide_scale >= precision - scale
        }
        (Some((precision, _)), None) => *to == DataType::Float64 && precision <= 15,
        _ => match (from, to) {
            (DataType::Float32, DataType::Float64) | (DataType::Date32, DataType::Timestamp(..)) => true,
            // Where the clocks change, times and instants are not in the same order.
            (DataType::Timestamp(..), DataType::Timestamp(..)) => Zone::session().name() == "UTC",
            _ => false,
        },
    }
}
