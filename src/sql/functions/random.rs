//! Functions that give something new for each row. A seed settles it all, so a script always gives the same values.

use std::{
    collections::BTreeMap,
    sync::{Mutex, PoisonError},
};

use arrow::{
    array::AsArray,
    datatypes::{DataType, Int32Type},
};

use super::{check_count, hashes::murmur3, mismatch, names};
use crate::{
    Result,
    sql::{run::Kernel, typed::Typed, values::Value},
};

pub fn exists(name: &str) -> bool {
    matches!(name, "rand" | "random" | "randn" | "uuid" | "monotonically_increasing_id")
}

/// As in Spark, each `partition` of a DataFrame has a generator of its own.
pub fn call(name: &str, arguments: &[Typed], seed: u64, partition: Typed, id: &str) -> Result<Typed> {
    check_count(name, arguments.len(), 0, usize::from(name != "monotonically_increasing_id"))?;
    let seed = match arguments.first().map(Typed::value).transpose()? {
        None => seed,
        Some(Some(seed @ (Value::Int(_) | Value::Null))) => seed.int() as u64,
        Some(Some(_)) => return Err(mismatch("UNEXPECTED_INPUT_TYPE", "A seed must be a whole number.")),
        Some(None) => return Err(crate::Error::new("SEED_EXPRESSION_IS_UNFOLDABLE", "A seed must be a constant.")),
    };
    let (returns, next): (_, fn(&mut Generator) -> Value) = match name {
        "uuid" => (DataType::Utf8, |generator| generator.uuid().into()),
        "randn" => (DataType::Float64, |generator| generator.gaussian().into()),
        "monotonically_increasing_id" => (DataType::Int64, |generator| generator.count().into()),
        _ => (DataType::Float64, |generator| generator.uniform().into()),
    };
    let generators = Mutex::new(BTreeMap::new());
    let kernel = Kernel::new(id, &returns.clone(), move |arguments, rows| {
        let mut generators = generators.lock().unwrap_or_else(PoisonError::into_inner);
        let partitions = rows.spread(rows.argument(arguments, 0)?)?;
        let values = partitions.as_primitive::<Int32Type>().values().iter().map(|partition| {
            next(generators.entry(*partition).or_insert_with(|| Generator::new(seed, i64::from(*partition))))
        });
        Value::array(&values.collect::<Vec<_>>(), &returns)
    });
    let returns = kernel.returns.clone();
    let call = kernel.volatile().call(vec![partition.expr]);
    Ok(Typed::leaf(call, returns).named(format!("{name}({})", names(arguments))))
}

/// Marsaglia's xorshift, seeded as Spark seeds it, so that `rand(42)` gives Spark's own numbers.
struct Generator {
    state: u64,
    count: i64,
    spare_gaussian: Option<f64>,
}

impl Generator {
    fn new(seed: u64, partition: i64) -> Self {
        let seed = seed.wrapping_add_signed(partition);
        let low = murmur3(&seed.to_be_bytes(), 0x3C07_4A61);
        let high = murmur3(&seed.to_be_bytes(), low);
        Self { state: u64::from(high) << 32 | u64::from(low), count: partition << 33, spare_gaussian: None }
    }

    fn next(&mut self) -> u64 {
        self.state ^= self.state << 21;
        self.state ^= self.state >> 35;
        self.state ^= self.state << 4;
        self.state
    }

    fn count(&mut self) -> i64 {
        self.count += 1;
        self.count - 1
    }

    fn uniform(&mut self) -> f64 {
        let mut bits = |count: u32| self.next() & ((1 << count) - 1);
        (bits(26) << 27 | bits(27)) as f64 / (1_u64 << 53) as f64
    }

    /// The polar method, which makes two at a time.
    fn gaussian(&mut self) -> f64 {
        self.spare_gaussian.take().unwrap_or_else(|| {
            loop {
                let (x, y) = (2.0 * self.uniform() - 1.0, 2.0 * self.uniform() - 1.0);
                let square = x * x + y * y;
                if square < 1.0 && square > 0.0 {
                    let factor = (-2.0 * square.ln() / square).sqrt();
                    self.spare_gaussian = Some(y * factor);
                    return x * factor;
                }
            }
        })
    }

    fn uuid(&mut self) -> String {
        let bits = u128::from(self.next()) << 64 | u128::from(self.next());
        uuid::Builder::from_random_bytes(bits.to_be_bytes()).into_uuid().to_string()
    }
}
