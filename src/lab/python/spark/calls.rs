//! The batches that Python's UDFs are to answer, and their answers. `sql::python_calls` says how a statement gets them.

use arrow::array::ArrayRef;
use serde_json::{Value, json};

use super::rows;
use crate::{
    Error, Result,
    columnar::ipc,
    lab::python::wire::Reply,
    sql::{Nulls, python_calls::PythonCalls},
};

/// Each batch's arguments follow, end to end.
pub fn waiting(calls: &PythonCalls) -> Result<Reply> {
    let (mut batches, mut bytes) = (Vec::new(), Vec::new());
    for call in calls.waiting() {
        let encoded = Reply::with_rows(Value::Null, &call.arguments)?.bytes;
        let fields = call.arguments.schema_ref().fields().iter();
        let types: Value = fields.map(|field| Nulls::ANYWHERE.spell(field.data_type())).collect();
        batches.push(
            json!({"key": call.key, "types": types, "count": call.arguments.num_rows(), "length": encoded.len()}),
        );
        bytes.extend(encoded);
    }
    Ok(Reply { value: batches.into(), bytes, rows: None })
}

/// `lengths` divides the bytes, with one column of results for each waiting batch.
pub fn answer(calls: &PythonCalls, lengths: &[usize], mut bytes: &[u8]) -> Result<()> {
    let misfit = || Error::internal("a Python function's results do not fit its arguments");
    let (waiting, mut results) = (calls.waiting(), Vec::<ArrayRef>::new());
    for (call, length) in waiting.iter().zip(lengths) {
        let given = ipc::decode(bytes.split_off(..*length).ok_or_else(misfit)?)?;
        let values = given.columns().first().filter(|values| values.len() == call.arguments.num_rows());
        results.push(rows::adopt_values(values.ok_or_else(misfit)?, &call.returns)?);
    }
    calls.answer(results);
    Ok(())
}
