//! Sums, means and percentiles.

use arrow::datatypes::DataType::{self, Float64, Int64};
use datafusion_functions_aggregate::sum;

use super::{Builder, firsts};
use crate::{
    Error, Result,
    columnar::types::array,
    sql::{
        functions::{arithmetic, call, definition::Kind, mismatch},
        run::Kernel,
        typed::Typed,
        values::{
            Value,
            number::{self, Exact},
            types,
        },
    },
};

impl Builder<'_> {
    /// Adds up in a type with room to spare, since DataFusion's sums wrap around in silence.
    fn total(&mut self, value: Typed) -> Result<Typed> {
        let (working, returns) = match value.data_type {
            DataType::Int8 | DataType::Int16 | DataType::Int32 => (Int64, Int64),
            DataType::Int64 => (types::decimal(20, 0), types::decimal(30, 0)),
            DataType::Decimal128(precision, scale) => {
                (value.data_type.clone(), types::decimal(i32::from(precision) + 10, scale.into()))
            }
            _ => (Float64, Float64),
        };
        let total = self.reduce(sum::sum_udaf(), vec![value.clone().cast(&working)?], returns.clone())?;
        if types::digits(&working).is_none_or(|(precision, _)| precision <= 28) {
            return Ok(total);
        }
        // The widest decimals leave no room, so a rough sum beside the exact one tells if that has wrapped.
        let rough = self.reduce(sum::sum_udaf(), vec![value.cast(&Float64)?], Float64)?;
        let tries = self.call.name.starts_with("try_");
        let checked = Kernel::by_row(&self.call.name, &returns, false, move |row| {
            let has_wrapped = row.float(1).abs() * 10_f64.powi(types::scale(row.returns)) > 1.5e38;
            match has_wrapped || row.value(0).exact().unsigned_abs() >= 10_u128.pow(38) {
                true if tries => Ok(Value::Null),
                true => Err(arithmetic::overflow(row.returns)),
                false => Ok(row.value(0).into()),
            }
        });
        Typed::apply(checked, vec![total, rough])
    }

    pub fn sum(&mut self) -> Result<Typed> {
        let value = self.argument(0, Kind::Number)?;
        let is_integer = value.data_type.is_integer();
        let total = self.total(value)?;
        if is_integer && total.data_type != Int64 {
            let tries = self.call.name == "try_sum";
            return total.map(&self.call.name, &Int64, move |row| {
                arithmetic::integer(row.value(0).exact(), &Int64)
                    .or_else(|error| if tries { Ok(Value::Null) } else { Err(error) })
            });
        }
        Ok(total)
    }

    pub fn of_intervals(&mut self) -> Result<Typed> {
        let (value, is_sum) = (self.argument(0, Kind::Any)?, self.call.name == "sum");
        let returns =
            if is_sum || value.data_type == types::YEAR_MONTH { value.data_type.clone() } else { types::DAY_TIME };
        self.finish(vec![value], returns, move |row| {
            let (total, count) = (firsts(row).map(Value::exact).sum::<i128>(), firsts(row).count() as i128);
            match count {
                0 => Ok(Value::Null),
                _ if is_sum => arithmetic::integer(total, row.returns),
                _ => arithmetic::integer((total + total.signum() * count / 2) / count, row.returns),
            }
        })
    }

    pub fn shape(&mut self, is_skewness: bool) -> Result<Typed> {
        self.finish(vec![self.argument(0, Kind::Double)?], Float64, move |row| {
            let count = firsts(row).count() as f64;
            let mean = firsts(row).map(Value::float).sum::<f64>() / count;
            let moment = |power| firsts(row).map(|value| (value.float() - mean).powi(power)).sum::<f64>() / count;
            let shape = if is_skewness { moment(3) / moment(2).powf(1.5) } else { moment(4) / moment(2).powi(2) - 3.0 };
            Ok((count > 0.0 && moment(2) != 0.0).then_some(shape).into())
        })
    }

    pub fn average(&mut self) -> Result<Typed> {
        let value = self.argument(0, Kind::Number)?;
        let DataType::Decimal128(precision, scale) = value.data_type else {
            let value = value.cast(&Float64)?;
            return call("try_divide", vec![self.total(value.clone())?, self.count(value)?]);
        };
        let returns = types::decimal(i32::from(precision) + 4, i32::from(scale) + 4);
        let kernel = Kernel::by_row("mean", &returns, false, move |row| {
            let (total, count) = (Exact::new(row.value(0).exact(), scale.into()), Exact::new(row.value(1).exact(), 0));
            let mean = arithmetic::quotient(total, count, types::scale(row.returns));
            mean.ok_or_else(|| number::out_of_range("The mean", row.returns))?.fit(row.returns).map(Value::Decimal)
        });
        Typed::apply(kernel, vec![self.total(value.clone())?, self.count(value)?])
    }

    /// The approximate percentiles are exact here, as Spark's are on small data.
    pub fn percentile(&mut self, name: &str) -> Result<Typed> {
        let mut ascends = true;
        if matches!(name, "percentile_cont" | "percentile_disc") {
            let [(key, direction)] = self.call.order.as_slice() else {
                let class = "INVALID_WITHIN_GROUP_EXPRESSION.WITHIN_GROUP_MISSING";
                return Err(Error::new(class, format!("{name} needs WITHIN GROUP (ORDER BY …), with one key.")));
            };
            ascends = *direction;
            self.call.arguments.insert(0, key.clone());
        }
        let asked = self.call.arguments.get(1).cloned().unwrap_or_else(|| Typed::scalar(0.5));
        let is_many = asked.data_type.is_nested();
        let fractions = if is_many { asked } else { call("array", vec![asked])? }.cast(&array(Float64))?.value()?;
        let fractions = fractions.ok_or_else(|| mismatch("NON_FOLDABLE_INPUT", "A percentile must be a constant."))?;
        if fractions.is_null() || (!is_many && fractions.item(0).is_null()) {
            return Err(mismatch("UNEXPECTED_NULL", "A percentile cannot be null."));
        }
        if fractions.list().iter().any(|fraction| !(0.0..=1.0).contains(&fraction.float())) {
            return Err(mismatch("VALUE_OUT_OF_RANGE", "A percentile must be between 0 and 1."));
        }
        let interpolates = !name.contains("approx") && name != "percentile_disc";
        let value = self.argument(0, if name.contains("approx") { Kind::Number } else { Kind::Double })?;
        let returns = if is_many { array(value.data_type.clone()) } else { value.data_type.clone() };
        self.finish(vec![value], returns, move |row| {
            let mut sorted: Vec<_> = firsts(row).collect();
            sorted.sort_by(|left, right| if ascends { left.cmp(right) } else { right.cmp(left) });
            let found = fractions.list().iter().map(|fraction| at_fraction(&sorted, fraction.float(), interpolates));
            Ok(found.collect::<Option<Value>>().map(|found| if is_many { found } else { found.item(0).clone() }).into())
        })
    }
}

fn at_fraction(sorted: &[&Value], fraction: f64, interpolates: bool) -> Option<Value> {
    if !interpolates {
        return sorted
            .get(((fraction * sorted.len() as f64).ceil() as usize).saturating_sub(1))
            .map(|value| (*value).clone());
    }
    let position = fraction * sorted.len().checked_sub(1)? as f64;
    let (below, above) = (sorted.get(position as usize)?.float(), sorted.get(position.ceil() as usize)?.float());
    Some(if below == above { below } else { (position.ceil() - position) * below + position.fract() * above }.into())
}
