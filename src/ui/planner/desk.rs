//! The planner's state: one or two scenarios that share a workload, their forecasts, and the job under way.

use futures::future::{AbortHandle, Abortable};
use leptos::{prelude::*, task::spawn_local};
use wasm_bindgen::JsValue;

use crate::{
    Error, Result, links,
    messages::{Answer, Plan, Planned, Request},
    planner::{Advice, Derived, FIELDS, Field, Forecast, Group, PRESETS, Progress, Scenario},
    ui::{
        route::{self, Route},
        session::Session,
    },
};

const MAX_UNDO: usize = 100;

#[derive(Clone, Copy)]
pub struct Desk {
    /// It has a worker of its own, so that Cancel costs the sandbox nothing.
    worker: Session,
    pub sandbox: Session,
    pub scenarios: RwSignal<Vec<Scenario>>,
    /// What the form held before each change, oldest first.
    earlier: RwSignal<Vec<Vec<Scenario>>>,
    /// Each forecast with the scenario that it is of, which may be older than the form.
    pub forecasts: RwSignal<Vec<(Scenario, Forecast)>>,
    pub advice: RwSignal<Option<Advice>>,
    /// What was guessed in reading the scenario from a table's log.
    pub caveats: RwSignal<Vec<String>>,
    pub error: RwSignal<Option<Error>>,
    /// What is being worked out, and how far it has got.
    pub progress: RwSignal<Option<(String, Option<Progress>)>>,
    job: StoredValue<Option<AbortHandle>>,
}

impl Desk {
    pub fn new(sandbox: Session) -> Self {
        Self {
            worker: Session::new(),
            sandbox,
            scenarios: RwSignal::new(vec![Scenario::parse(PRESETS[0].text).unwrap_or_default()]),
            earlier: RwSignal::default(),
            forecasts: RwSignal::default(),
            advice: RwSignal::default(),
            caveats: RwSignal::default(),
            error: RwSignal::default(),
            progress: RwSignal::default(),
            job: StoredValue::default(),
        }
    }

    pub fn open_link(self, link: &str) {
        match links::scenarios::read(link) {
            Ok(linked) if linked.is_empty() => self.simulate(),
            Ok(linked) => {
                let is_first = self.earlier.read_untracked().is_empty() && self.forecasts.read_untracked().is_empty();
                self.replace(linked);
                // Nobody has seen the scenario that it replaced.
                if is_first {
                    self.earlier.set(Vec::new());
                }
            }
            Err(error) => {
                // A job that ended later would clear the error.
                self.cancel();
                self.error.set(Some(error));
            }
        }
    }

    /// So a reload keeps the scenario, and the address can be shared.
    fn update_address(self) {
        // A proposal may arrive after the user has gone to another screen.
        if matches!(Route::current(), Route::Planner(_)) {
            let link = self.scenarios.with_untracked(|scenarios| links::scenarios::write(scenarios));
            window().history().and_then(|history| history.replace_state_with_url(&JsValue::NULL, "", Some(&link))).ok();
        }
    }

    pub fn replace(self, mut scenarios: Vec<Scenario>) {
        if let [first, second] = &mut scenarios[..] {
            let shared = FIELDS.iter().filter(|field| field.group != Group::Policy);
            shared.for_each(|field| drop((field.set)(second, &(field.get)(first))));
        }
        if self.scenarios.with_untracked(|current| *current != scenarios) {
            self.change_to(scenarios);
            self.caveats.set(Vec::new());
        }
        self.simulate();
    }

    /// Takes the scenario that a table's log gave, and goes to the planner.
    pub fn adopt(self, derived: Derived) {
        self.change_to(vec![derived.scenario]);
        self.caveats.set(derived.caveats);
        location().set_hash(route::PLANNER).ok();
    }

    /// Fails with what the field expects. A policy's field belongs to one scenario, and any other to both.
    pub fn edit(self, field: &Field, policy: usize, text: &str) -> Result<(), String> {
        let mut scenarios = self.scenarios.get_untracked();
        let edited = scenarios.iter_mut().enumerate().filter(|(at, _)| field.group != Group::Policy || *at == policy);
        edited.map(|(_, scenario)| (field.set)(scenario, text)).collect::<Result<Vec<()>, _>>()?;
        self.change_to(scenarios);
        self.simulate();
        Ok(())
    }

    pub fn toggle_comparison(self) {
        let mut scenarios = self.scenarios.get_untracked();
        match &scenarios[..] {
            [only] => scenarios.push(only.clone()),
            _ => scenarios.truncate(1),
        }
        self.change_to(scenarios);
        self.simulate();
    }

    fn change_to(self, scenarios: Vec<Scenario>) {
        let before = self.scenarios.get_untracked();
        if before != scenarios {
            self.earlier.update(|earlier| {
                earlier.push(before);
                earlier.drain(..earlier.len().saturating_sub(MAX_UNDO));
            });
        }
        self.scenarios.set(scenarios);
        self.advice.set(None);
    }

    pub fn can_undo(self) -> bool {
        !self.earlier.read().is_empty()
    }

    pub fn undo(self) {
        let Some(scenarios) = self.earlier.try_update(Vec::pop).flatten() else { return };
        self.scenarios.set(scenarios);
        self.advice.set(None);
        self.caveats.set(Vec::new());
        self.simulate();
    }

    /// Brings the forecasts, and the address bar, up to date with the form.
    pub fn simulate(self) {
        self.update_address();
        self.start(self.refresh_forecasts(None));
    }

    async fn refresh_forecasts(self, found: Option<(Scenario, Forecast)>) -> Result<()> {
        let mut known: Vec<_> = self.forecasts.get_untracked().into_iter().chain(found).collect();
        let mut forecasts = Vec::new();
        for scenario in self.scenarios.get_untracked() {
            if !known.iter().any(|(known, _)| *known == scenario)
                && let Planned::Forecast(forecast) = self.work("Simulating", Plan::Forecast(scenario.clone())).await?
            {
                known.push((scenario.clone(), forecast));
            }
            forecasts.extend(known.iter().find(|(known, _)| *known == scenario).cloned());
        }
        self.forecasts.set(forecasts);
        Ok(())
    }

    /// The proposal becomes policy B.
    pub fn propose(self) {
        let Some(asked) = self.scenarios.with_untracked(|scenarios| scenarios.first().cloned()) else { return };
        self.start(async move {
            let Planned::Advice(advice) = self.work("Trying policies", Plan::Advice(asked.clone())).await? else {
                return Ok(());
            };
            self.change_to(vec![Scenario { days: advice.scenario.days, ..asked }, advice.scenario.clone()]);
            let found = (advice.scenario.clone(), advice.forecast.clone());
            self.advice.set(Some(*advice));
            self.update_address();
            self.refresh_forecasts(Some(found)).await
        });
    }

    pub fn open_day(self, scenario: Scenario, day: u64) {
        self.start(async move {
            if let Planned::Day(lab) = self.work("Rebuilding that day", Plan::OpenDay(scenario, day)).await? {
                self.sandbox.replace_lab(lab, format!("day {day} from the planner"));
                location().set_hash(route::SANDBOX).ok();
            }
            Ok(())
        });
    }

    pub fn cancel(self) {
        self.job.update_value(|job| job.take().iter().for_each(AbortHandle::abort));
        self.progress.set(None);
    }

    fn start(self, job: impl Future<Output = Result<()>> + 'static) {
        self.cancel();
        self.error.set(None);
        let (handle, registration) = AbortHandle::new_pair();
        self.job.set_value(Some(handle));
        spawn_local(async move {
            if let Ok(outcome) = Abortable::new(job, registration).await {
                self.progress.set(None);
                self.error.set(outcome.err());
            }
        });
    }

    async fn work(self, doing: &str, mut plan: Plan) -> Result<Planned> {
        let mut progress = None;
        loop {
            self.progress.set(Some((doing.to_owned(), progress)));
            match self.worker.ask(Request::Plan(Box::new(plan))).await? {
                Answer::Planned(Planned::Working(reached)) => (plan, progress) = (Plan::Continue, Some(reached)),
                Answer::Planned(done) => return Ok(done),
                _ => return Err(Error::internal("the engine answered another question")),
            }
        }
    }

    /// Whether what is shown is of another scenario than the form's, as after Cancel.
    pub fn is_out_of_date(self) -> bool {
        self.forecasts
            .with(|forecasts| self.scenarios.with(|scenarios| !forecasts.iter().map(|(of, _)| of).eq(scenarios)))
    }
}
