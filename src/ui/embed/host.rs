//! What an embedded lesson tells its host, and what it does with the host's answer.

use std::time::Duration;

use leptos::prelude::*;
use serde_json::json;

use super::exercise::Embed;
use crate::{Error, teaching::state::State, ui::bridge};

/// How long `ready` waits for a host that may never answer.
const PATIENCE: Duration = Duration::from_secs(1);
/// The same when the browser has marks, which may be another learner's.
const PATIENCE_WITH_MARKS: Duration = Duration::from_secs(5);

/// Reports each change to `state`, and has `restore` add what the host has kept. Gives any fault in that.
pub fn talk_to_host(
    embed: Embed,
    state: Memo<State>,
    is_admitted: Memo<bool>,
    restore: impl Fn(&State, bool) + 'static,
) -> RwSignal<Option<Error>> {
    let trouble = RwSignal::new(None);
    // What the host need not be told.
    let known = RwSignal::new(state.get_untracked());
    let (is_confirmed, has_reported) = (StoredValue::new(false), StoredValue::new(false));
    // Whether this is the attempt to go on with: the host has agreed, or has had its time.
    let is_settled = RwSignal::new(false);
    let patience = if known.get_untracked().has_marks() { PATIENCE_WITH_MARKS } else { PATIENCE };
    set_timeout(move || _ = is_settled.try_set(true), patience);
    let say_ready = move |state: &State| {
        if !embed.is_ready.get_value() {
            embed.is_ready.set_value(true);
            send_event(embed, "ready", state.step, state);
        }
    };

    let hear = move |json: &str| {
        let (here, is_under_way) = (state.get(), has_reported.get_value());
        let told = State::read(json, &embed.opened.read_value().lesson);
        match told {
            Err(error) => trouble.set(Some(error)),
            Ok(None) if here.has_marks() && !is_under_way => return embed.begin_afresh(1),
            Ok(None) => {}
            Ok(Some(told)) if told.attempt != here.attempt && !is_under_way => return embed.begun.set(told),
            Ok(Some(told)) => {
                // If the host is ahead, the learner has since worked in another browser.
                restore(&told, !bridge::is_used() && !told.events_since(&here).is_empty());
                is_confirmed.set_value(true);
                // An answer that comes after `ready` corrects the score which that gave.
                if embed.is_ready.get_value() && !is_under_way && state.get() == told {
                    bridge::report_score(embed.score(&told).fraction(), json);
                }
                known.set(told);
            }
        }
        is_settled.set(true);
    };
    Effect::new(move || embed.told.get().iter().for_each(|json| untrack(|| hear(json))));
    Effect::new(move || {
        if is_settled.get() && is_admitted.get() {
            say_ready(&state.get_untracked());
        }
    });

    Effect::new(move || {
        let (now, before) = (state.get(), known.get());
        let json = serde_json::to_string(&now).unwrap_or_default();
        embed.remember(&json);
        // Until the learner acts or the host knows the attempt, a report could put another's score in place of theirs.
        if now == before || !(bridge::is_used() || is_confirmed.get_value()) {
            return;
        }
        say_ready(&before);
        bridge::report_score(embed.score(&now).fraction(), &json);
        now.events_since(&before).into_iter().for_each(|(name, step)| send_event(embed, name, step, &now));
        has_reported.set_value(true);
        known.set(now);
    });
    trouble
}

fn send_event(embed: Embed, name: &str, step: usize, state: &State) {
    let data = json!({"format": State::FORMAT, "step": step, "score": embed.score(state).fraction()});
    bridge::send_event(name, &data.to_string());
}
