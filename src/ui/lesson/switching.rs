//! Changing the lab for another step's. The one that is left is parked in the journal, with its results, in the same
//! transaction, so a reload at any moment finds both whole.

use std::collections::BTreeMap;

use super::records::{self, BEFORE_RESET, INHERITED, PARKED, RESTARTS};
use crate::{
    lesson::Lesson,
    messages::{Answer, Journal, Opening, Request},
    ui::{engine::Order, saving::PAGE},
    view::Changes,
    workspace::{DRAFT, RESULT, STEP, pack_lab, unpack_lab},
};

/// The most text that one lesson's parked labs may come to. Past it, the largest go.
pub const PARKING_BUDGET: usize = 20_000_000;

#[derive(Clone, PartialEq)]
pub enum Reason {
    Visit,
    /// From the step before, which is solved.
    CarryOn,
    /// With the draft that it replaces, if the learner wrote one.
    Reset(Option<String>),
    TakeBackReset,
    RestartExam,
}

pub struct Switch {
    pub lesson: Lesson,
    pub index: usize,
    pub reason: Reason,
    pub may_run_python: bool,
}

type Records = BTreeMap<String, Option<String>>;

impl Switch {
    pub fn order(self, journal: &Journal) -> Order {
        let (step, open) = (records::key(&self.lesson, self.index), journal.text(STEP));
        let is_open = open == Some(&step);
        let follows_open = self.index.checked_sub(1).is_some_and(|it| open == Some(&records::key(&self.lesson, it)));
        let carry_on = follows_open && (self.reason == Reason::CarryOn || self.lesson.is_exam());

        let mut records = Records::from([(format!("{PARKED}{step}"), None)]);
        let found = match &self.reason {
            Reason::Visit | Reason::CarryOn if is_open => Some(present(journal)),
            Reason::Visit | Reason::CarryOn => {
                let parked = journal.text(&format!("{PARKED}{step}")).and_then(|text| unpack_lab(text).ok());
                // A step that was only looked at makes way for the learner's own work.
                parked.filter(|lab| !carry_on || is_worked_in(lab))
            }
            Reason::Reset(draft) => {
                records.extend(before_reset(journal, draft.clone()).filter(|_| is_open));
                None
            }
            Reason::TakeBackReset => {
                records.insert(BEFORE_RESET.to_owned(), None);
                journal.text(BEFORE_RESET).and_then(|text| unpack_lab(text).ok()).or_else(|| Some(present(journal)))
            }
            Reason::RestartExam => {
                let restarts = records::read(journal, RESTARTS).unwrap_or(0_usize).saturating_add(1);
                records.extend([(RESTARTS.to_owned(), Some(restarts.to_string())), (BEFORE_RESET.to_owned(), None)]);
                None
            }
        };
        if let Some(open) = open.filter(|_| !is_open) {
            records.insert(BEFORE_RESET.to_owned(), None);
            // An exam has no way back.
            if !self.lesson.is_exam() {
                park(journal, open, &mut records);
            }
        }
        let results: Vec<String> = result_keys(&mut journal.records().map(|(key, _)| key)).map(str::to_owned).collect();
        let arriving = found.iter().flat_map(|lab| &lab.records).filter(|(key, _)| is_carried_along(key));
        let arriving: Records = arriving.cloned().collect();
        let records = move |answer: &Answer| {
            let Answer::Opened(opening) = *answer else { return Vec::new() };
            let inherited = results.last().filter(|_| opening == Opening::CarriedOn).cloned().unwrap_or_default();
            records.insert(INHERITED.to_owned(), (opening != Opening::Resumed).then_some(inherited));
            records.insert(STEP.to_owned(), (opening != Opening::Waiting).then_some(step));
            records.extend(results.into_iter().filter(|_| opening != Opening::CarriedOn).map(|key| (key, None)));
            records.extend(arriving);
            records.into_iter().collect()
        };
        Order { request: self.request(found, carry_on), records: Box::new(records) }
    }

    fn request(self, found: Option<Changes>, carry_on: bool) -> Request {
        let Self { lesson, index: step, may_run_python, .. } = self;
        match found {
            Some(lab) => Request::Resume(lab),
            None if lesson.is_exam() && step > 0 && !carry_on => Request::RestartStep { lesson: lesson.into(), step },
            None => Request::OpenStep { lesson: lesson.into(), step, carry_on, may_run_python },
        }
    }
}

/// Whether the step had a lab, which has been dropped to keep within the budget.
pub fn was_dropped(journal: &Journal, step: &str) -> bool {
    journal.text(&format!("{PARKED}{step}")) == Some("")
}

/// The draft that Reset step replaced, if it replaced one.
pub fn draft_before_reset(journal: &Journal) -> Option<String> {
    unpack_lab(journal.text(BEFORE_RESET)?).ok()?.records.into_iter().find(|(key, _)| key == DRAFT)?.1
}

fn is_carried_along(key: &str) -> bool {
    key.starts_with(RESULT) || key == INHERITED
}

fn result_keys<'a>(keys: &mut dyn Iterator<Item = &'a str>) -> impl Iterator<Item = &'a str> {
    keys.filter(|key| key.starts_with(RESULT))
}

fn present(journal: &Journal) -> Changes {
    journal.saved_with(|key| !key.starts_with(PAGE) || is_carried_along(key))
}

fn is_worked_in(lab: &Changes) -> bool {
    let standing = || lab.records.iter().filter_map(|(key, text)| Some((key.as_str(), text.as_deref()?)));
    let Some((_, inherited)) = standing().find(|(key, _)| *key == INHERITED) else { return true };
    result_keys(&mut standing().map(|(key, _)| key)).any(|key| key > inherited)
}

/// Empty if it is too large. The size of its files is looked at first, since packing takes time and memory.
fn packed(journal: &Journal, lab: impl FnOnce() -> Changes) -> String {
    let text = (journal.stored_bytes() <= PARKING_BUDGET).then(|| pack_lab(lab()).ok()).flatten();
    text.filter(|text| text.len() <= PARKING_BUDGET).unwrap_or_default()
}

/// Nothing if there is no work to lose, so that a second press does not replace what the first one kept.
fn before_reset(journal: &Journal, draft: Option<String>) -> Option<(String, Option<String>)> {
    let mut lab = present(journal);
    if draft.is_none() && !is_worked_in(&lab) {
        return None;
    }
    lab.records.push((DRAFT.to_owned(), draft));
    Some((BEFORE_RESET.to_owned(), Some(packed(journal, || lab)).filter(|text| !text.is_empty())))
}

fn park(journal: &Journal, step: &str, records: &mut Records) {
    let (key, text) = (format!("{PARKED}{step}"), packed(journal, || present(journal)));
    let others = journal.records().filter(|(key, _)| key.starts_with(PARKED) && !records.contains_key(*key));
    let mut others: Vec<(usize, &str)> = others.map(|(key, text)| (text.len(), key)).collect();
    others.sort_unstable();
    let mut total = text.len();
    for (size, key) in others {
        total += size;
        if total > PARKING_BUDGET {
            records.insert(key.to_owned(), Some(String::new()));
        }
    }
    records.insert(key, Some(text));
}
