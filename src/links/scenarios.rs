//! A link to the planner: `#/planner/A` or `#/planner/A/B`, where each letter is a scenario's file.

use super::{decode, encode, route::PLANNER};
use crate::{Error, Result, planner::Scenario};

/// The planner compares no more than this many.
const MOST: usize = 2;

/// The link's fragment, with its `#`.
pub fn write(scenarios: &[Scenario]) -> String {
    scenarios.iter().fold(PLANNER.to_owned(), |link, scenario| format!("{link}/{}", encode(&scenario.to_text())))
}

/// `carried` is what follows `#/planner/`.
pub fn read(carried: &str) -> Result<Vec<Scenario>> {
    let damaged = || Error::new("LAB_INVALID_SCENARIO", "This link is damaged, or was cut short.");
    let parts = carried.split('/').filter(|part| !part.is_empty()).take(MOST);
    parts.map(|part| Scenario::parse(&decode(part).ok_or_else(damaged)?)).collect()
}
