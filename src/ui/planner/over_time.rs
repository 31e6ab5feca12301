//! A forecast day by day: as charts, as a table, as CSV, and as a lab to open.

use leptos::prelude::*;

use super::{
    Desk,
    chart::{Chart, Series, Subject},
    results::each_policy,
};
use crate::{
    planner::Day,
    time::DAY,
    ui::{confirm::Confirm, sandbox_work::holds_work, widgets::GridTable},
    view::{Column, Grid},
    words,
};

const SUBJECTS: [Subject; 3] = [
    Subject {
        title: "Storage",
        stacked: true,
        spell: |bytes| words::size(bytes as u64),
        series: &[
            Series { name: "Live", look: "live", value: |day| day.live_bytes as f64 },
            Series { name: "Retained", look: "retained", value: |day| day.retained_bytes as f64 },
            Series { name: "Reclaimable", look: "reclaimable", value: |day| day.reclaimable_bytes as f64 },
            Series { name: "Bucket versions", look: "versioned", value: |day| day.versioned_bytes as f64 },
            Series { name: "Log", look: "log", value: |day| day.log_bytes as f64 },
        ],
    },
    Subject {
        title: "Files",
        stacked: false,
        spell: |count| format!("{count:.0}"),
        series: &[
            Series { name: "Stored data files", look: "solid", value: |day| day.data_files as f64 },
            Series { name: "Live data files", look: "dashed", value: |day| day.live_files as f64 },
            Series { name: "Log files", look: "dotted", value: |day| day.log_files as f64 },
        ],
    },
    Subject {
        title: "How far back time travel reaches",
        stacked: false,
        spell: |days| format!("{days:.1} days"),
        series: &[Series { name: "Reach", look: "solid", value: |day| day.reach as f64 / DAY as f64 }],
    },
];

fn grid(days: &[Day]) -> Grid {
    let series = || SUBJECTS.iter().flat_map(|subject| subject.series.iter().map(move |series| (subject, series)));
    let names = std::iter::once("Day").chain(series().map(|(_, series)| series.name));
    let row = |day: &Day| {
        let values = series().map(|(subject, series)| (subject.spell)((series.value)(day)));
        std::iter::once(day.day.to_string()).chain(values).map(Some).collect()
    };
    Grid {
        columns: names.map(|name| Column { name: name.to_owned(), numeric: true }).collect(),
        rows: days.iter().map(row).collect(),
        total_rows: days.len() as u64,
    }
}

#[component]
pub fn OverTime(desk: Desk) -> impl IntoView {
    let last = Memo::new(move |_| {
        desk.forecasts.with(|all| all.first().map_or(0, |(_, forecast)| forecast.days.len() as u64))
    });
    let (chosen, as_table) = (RwSignal::new(1), RwSignal::new(false));
    Effect::new(move || chosen.set(last.get()));
    let holds_work = holds_work(desk.sandbox);
    let policy = move |policy: usize| {
        let all = desk.forecasts.get_untracked();
        let (scenario, forecast) = all.get(policy).cloned()?;
        // Both policies are drawn to one scale.
        let ceilings = SUBJECTS.map(|subject| subject.ceiling(all.iter().flat_map(|(_, forecast)| &forecast.days)));
        let csv = format!("data:text/csv;charset=utf-8,{}", js_sys::encode_uri_component(&forecast.to_csv()));
        let shown = move || match as_table.get() {
            true => view! { <GridTable grid=grid(&forecast.days) label="Each day" /> }.into_any(),
            false => {
                let chart = |(subject, ceiling)| view! { <Chart subject days=forecast.days.clone() ceiling chosen /> };
                SUBJECTS.into_iter().zip(ceilings).map(chart).collect_view().into_any()
            }
        };
        Some(view! {
            <div class="charts">{shown}</div>
            <div class="actions">
                <a class="button" href=csv download="forecast.csv">"Download CSV"</a>
                <Confirm
                    label=Signal::derive(move || format!("Open day {} in the sandbox", chosen.get()))
                    question="This replaces the tables and files in your sandbox. Undo brings them back only until \
                              you reload the page. To keep them, go to My work and save a file."
                    yes="Replace them"
                    ask_if=holds_work
                    on_confirm=move || desk.open_day(scenario.clone(), chosen.get_untracked())
                />
            </div>
        })
    };
    view! {
        <Show when=move || { last.get() > 0 }>
            <div class="card over-time">
                <div class="controls">
                    <h2>"Over time"</h2>
                    <label for="chosen-day">"Day " <b>{chosen}</b></label>
                    <input id="chosen-day" type="range" min="1" max=last prop:value=move || { last.track(); chosen.get() }
                        on:input=move |event| chosen.set(event_target_value(&event).parse().unwrap_or(1)) />
                    <button on:click=move |_| as_table.update(|shown| *shown = !*shown)>
                        {move || if as_table.get() { "Show as charts" } else { "Show as a table" }}
                    </button>
                </div>
                {each_policy(desk, policy)}
                <p class="muted">
                    "Retained files are out of the table, and still within the retention. Reclaimable ones are waiting for a VACUUM. "
                    "Each day is measured just after its jobs."
                </p>
            </div>
        </Show>
    }
}
