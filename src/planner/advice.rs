//! Looking for the cheapest policy that meets some needs. Storage only grows with retention, so the search starts from
//! the least that could do, and lengthens or tightens only what a simulation shows to fall short.

use super::{Advice, Forecast, Scenario, fields::MAX_DAYS, forecast::spell};
use crate::{
    Error, Result,
    time::{DAY, HOUR, Millis},
    words::duration,
};

fn round_up(length: Millis, unit: Millis) -> Millis {
    (length + unit - 1) / unit * unit
}

fn with_retention(mut scenario: Scenario, retention: Millis) -> Scenario {
    let policy = &mut scenario.policy;
    policy.file_retention = round_up(retention, HOUR);
    policy.log_retention = round_up(retention, DAY);
    // Long enough to settle, and for a row that overstays to be seen doing so.
    let settled = (policy.file_retention + DAY + policy.bucket_versioning + 30 * DAY)
        .max(scenario.needs.erasure_deadline.unwrap_or(0) + 2 * DAY);
    scenario.days = scenario.days.max((round_up(settled, DAY) / DAY).unsigned_abs()).min(MAX_DAYS);
    scenario
}

pub fn first_trial(asked: &Scenario) -> Result<Scenario> {
    let needs = &asked.needs;
    let longest = [needs.recovery_window, needs.longest_job, needs.erasure_deadline].into_iter().flatten().max();
    match longest {
        None => {
            return Err(Error::new(
                "LAB_NO_NEEDS",
                "Give a recovery window, a longest job or an erasure deadline to meet.",
            ));
        }
        Some(longest) if longest > (MAX_DAYS as Millis - 31) * DAY => {
            return Err(Error::limit(format!(
                "A need of {} cannot be tested in the {MAX_DAYS} days that the planner simulates.",
                duration(longest)
            )));
        }
        Some(_) => {}
    }
    let mut scenario = asked.clone();
    scenario.policy.vacuum_every = Some(asked.policy.vacuum_every.map_or(DAY, |every| every.min(DAY)));
    Ok(with_retention(scenario, needs.recovery_window.unwrap_or(0).max(needs.longest_job.unwrap_or(DAY)).max(HOUR)))
}

/// The next policy to try, or `None` when this one is the answer.
pub fn next_trial(tried: &Scenario, forecast: &Forecast) -> Option<Scenario> {
    let (workload, policy) = (&tried.workload, &tried.policy);
    let shortfall = tried.needs.recovery_window.zip(forecast.recovery_window).map(|(needed, found)| needed - found);
    if let Some(shortfall) = shortfall.filter(|shortfall| *shortfall > 0) {
        return Some(with_retention(tried.clone(), policy.file_retention + shortfall));
    }
    let deadline = tried.missed_deadline(forecast)?;
    let mut next = tried.clone();
    let spare = deadline - policy.file_retention - policy.bucket_versioning;
    let purge_every = workload.purge_every.unwrap_or(Millis::MAX);
    if spare < 0 {
        return None;
    } else if workload.deletion_vectors && purge_every > DAY {
        next.workload.purge_every = Some((spare / DAY * DAY).min(purge_every - DAY).max(DAY));
    } else if policy.vacuum_every > Some(HOUR) {
        next.policy.vacuum_every = Some(HOUR);
    } else if workload.deletion_vectors && purge_every > HOUR {
        next.workload.purge_every = Some(HOUR);
    } else {
        return None;
    }
    Some(next)
}

pub fn conclude(asked: &Scenario, scenario: Scenario, forecast: Forecast) -> Advice {
    Advice { reasons: reasons(asked, &scenario), conflict: conflict(&scenario, &forecast), scenario, forecast }
}

fn reasons(asked: &Scenario, found: &Scenario) -> Vec<String> {
    let (needs, policy) = (&found.needs, &found.policy);
    let least = needs.recovery_window.max(needs.longest_job).unwrap_or(0);
    let why = match needs.recovery_window {
        _ if needs.longest_job.is_none() && least < DAY && policy.file_retention == DAY => {
            "to be safe for jobs of unknown length. Give the longest job to go lower.".to_owned()
        }
        Some(window) if policy.file_retention > round_up(least, HOUR) => format!(
            "which is more than the window of {}: these rules refuse a version by when it was committed, so the time \
             between commits counts too.",
            duration(window)
        ),
        _ => "the least that covers the recovery window and the longest job.".to_owned(),
    };
    let (files, log) = (duration(policy.file_retention), duration(policy.log_retention));
    let mut reasons = vec![
        format!("Removed files are kept for {files}, {why}"),
        format!("The log is kept for {log}, since a version needs its commits for as long as its files."),
    ];
    if let Some(every) = policy.vacuum_every.map(duration) {
        reasons.push(format!(
            "VACUUM runs every {every}. More often would save a little storage, at a cost in compute that is not \
             counted here."
        ));
    }
    if let Some(every) = found.workload.purge_every.filter(|every| asked.workload.purge_every != Some(*every)) {
        reasons.push(format!(
            "A purge runs every {}, since a marked row's retention starts only when its file is rewritten.",
            duration(every)
        ));
    }
    reasons
}

fn conflict(found: &Scenario, forecast: &Forecast) -> Option<String> {
    let Some(deadline) = found.missed_deadline(forecast) else {
        return found.unmet_needs(forecast).first().map(|unmet| format!("No policy was found. {unmet}"));
    };
    let bucket = match found.policy.bucket_versioning {
        0 => String::new(),
        versioning => format!(", and the bucket keeps them {} more", duration(versioning)),
    };
    Some(format!(
        "No policy meets all of these. Recovery and running jobs need removed files kept for {}{bucket}. A deleted row \
         is in those files, so it stays {}, past the erasure deadline of {}. Shorten one, or lengthen the deadline.",
        duration(found.policy.file_retention),
        forecast.describe_lingering(),
        spell(deadline, false),
    ))
}
