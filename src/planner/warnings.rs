//! Policies that defeat themselves, or miss what their owner needs.

use super::{Forecast, Lingering, Scenario, forecast::spell};
use crate::{
    time::{DAY, Millis},
    words::{self, duration},
};

type Check = fn(&Scenario, &Forecast) -> Option<String>;

const NEEDS: [Check; 3] = [short_recovery, outlasting_job, late_erasure];
const SELF_DEFEATS: [Check; 9] = [
    narrow_erasure,
    short_log,
    no_vacuum,
    rare_vacuum,
    short_retention,
    no_purge,
    versioned_bucket,
    small_files,
    unsettled,
];

impl Scenario {
    pub fn warnings(&self, forecast: &Forecast) -> Vec<String> {
        NEEDS.iter().chain(&SELF_DEFEATS).filter_map(|check| check(self, forecast)).collect()
    }

    pub fn unmet_needs(&self, forecast: &Forecast) -> Vec<String> {
        NEEDS.iter().filter_map(|check| check(self, forecast)).collect()
    }

    /// The erasure deadline, if a deleted row outstays it.
    pub(super) fn missed_deadline(&self, forecast: &Forecast) -> Option<Millis> {
        let (Lingering::AtMost(length) | Lingering::MoreThan(length)) = forecast.lingering else { return None };
        self.needs.erasure_deadline.filter(|deadline| length > *deadline)
    }
}

fn short_recovery(scenario: &Scenario, forecast: &Forecast) -> Option<String> {
    let (needed, found) = (scenario.needs.recovery_window?, forecast.recovery_window?);
    (found < needed).then(|| {
        format!("You need to go back {}, and at worst you can go back {}.", duration(needed), spell(found, false))
    })
}

fn outlasting_job(Scenario { needs, policy, .. }: &Scenario, _: &Forecast) -> Option<String> {
    let job = needs.longest_job.filter(|job| *job > policy.file_retention.min(policy.log_retention))?;
    Some(format!(
        "A job or a stream that is {} behind outlasts the retention, and can lose the files or commits that it needs.",
        duration(job)
    ))
}

fn late_erasure(scenario: &Scenario, forecast: &Forecast) -> Option<String> {
    let deadline = duration(scenario.missed_deadline(forecast)?);
    Some(format!("A deleted row must be gone in {deadline}, and it stays {}.", forecast.describe_lingering()))
}

fn narrow_erasure(Scenario { needs, policy, .. }: &Scenario, forecast: &Forecast) -> Option<String> {
    let Lingering::AtMost(length) = forecast.lingering else { return None };
    let every = policy.vacuum_every?;
    (length..length + every).contains(&needs.erasure_deadline?).then(|| {
        format!(
            "The erasure deadline is met only while each VACUUM runs on time, after that day's other jobs. One that is \
             missed or early adds {}.",
            duration(every)
        )
    })
}

fn short_log(Scenario { policy, .. }: &Scenario, _: &Forecast) -> Option<String> {
    let refusal = match policy.rulebook.rules().compares_retentions {
        true => " These rules refuse to set the two that way in one statement.",
        false => "",
    };
    (policy.log_retention < policy.file_retention).then(|| {
        format!(
            "The log is kept for {} and removed files for {}, so you pay for files that no version can reach.{refusal}",
            duration(policy.log_retention),
            duration(policy.file_retention),
        )
    })
}

fn no_vacuum(Scenario { policy, .. }: &Scenario, _: &Forecast) -> Option<String> {
    let warning = "Nothing runs VACUUM, so no file ever leaves storage, whatever the retention says.";
    policy.vacuum_every.is_none().then(|| warning.to_owned())
}

fn rare_vacuum(Scenario { policy, .. }: &Scenario, _: &Forecast) -> Option<String> {
    let every = policy.vacuum_every.filter(|every| *every > policy.file_retention.max(DAY))?;
    let no_gain = match policy.rulebook.rules().refuses_travel_past_retention {
        true => "these rules refuse to read them",
        false => "the extra history vanishes at each run",
    };
    Some(format!(
        "VACUUM runs every {}, less often than the retention of {}. Files pile up between runs, and {no_gain}.",
        duration(every),
        duration(policy.file_retention),
    ))
}

fn short_retention(Scenario { policy, .. }: &Scenario, _: &Forecast) -> Option<String> {
    (policy.file_retention < DAY && policy.vacuum_every.is_some()).then(|| {
        format!(
            "With a retention of {}, VACUUM deletes the files of any write that runs longer, and that breaks the table.",
            duration(policy.file_retention)
        )
    })
}

fn no_purge(Scenario { workload, .. }: &Scenario, _: &Forecast) -> Option<String> {
    let warning =
        "Deletion vectors hide rows and nothing purges them, so a deleted row can stay in a live file for ever.";
    (workload.marks_rows() && workload.purge_every.is_none()).then(|| warning.to_owned())
}

fn versioned_bucket(Scenario { policy, .. }: &Scenario, _: &Forecast) -> Option<String> {
    (policy.bucket_versioning > 0 && policy.vacuum_every.is_some()).then(|| {
        format!(
            "The bucket keeps what VACUUM deletes for another {}. You pay for it, and time travel cannot use it.",
            duration(policy.bucket_versioning)
        )
    })
}

fn small_files(Scenario { workload, .. }: &Scenario, forecast: &Forecast) -> Option<String> {
    let day = forecast.days.last().filter(|day| day.live_files > 1000)?;
    let mean = day.live_bytes / day.live_files;
    (mean < workload.file_size / 10).then(|| {
        let (files, mean) = (words::count(day.live_files, "live file"), words::size(mean));
        format!("The table ends with {files} of {mean} on average. OPTIMIZE would compact them.")
    })
}

fn unsettled(Scenario { days, policy, .. }: &Scenario, _: &Forecast) -> Option<String> {
    let settles_after = policy.file_retention + policy.vacuum_every.unwrap_or(0) + policy.bucket_versioning;
    let needed = (settles_after + 31 * DAY - 1) / DAY;
    (*days < needed.unsigned_abs()).then(|| {
        format!(
            "The cost is the mean of the last 30 days, and storage settles only after {}. Simulate {needed} days or more.",
            spell(settles_after, true),
        )
    })
}
