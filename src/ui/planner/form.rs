//! The scenario's form, made from the same list of fields as its file.

use leptos::prelude::*;

use super::{Desk, LETTERS};
use crate::planner::{FIELDS, Field, Group, Needs, PRESETS, Preset, Scenario};

#[component]
pub fn Form(desk: Desk) -> impl IntoView {
    let compares = Memo::new(move |_| desk.scenarios.with(|scenarios| scenarios.len() > 1));
    let has_needs =
        move || desk.scenarios.with(|scenarios| scenarios.iter().any(|scenario| scenario.needs != Needs::default()));
    let preset = move |preset: &'static Preset| {
        let scenario = Scenario::parse(preset.text).unwrap_or_default();
        let is_current = {
            let scenario = scenario.clone();
            move || desk.scenarios.with(|scenarios| scenarios.first() == Some(&scenario)).to_string()
        };
        view! { <button aria-pressed=is_current on:click=move |_| desk.replace(vec![scenario.clone()])>{preset.title}</button> }
    };
    let rows = move |group: Group| {
        FIELDS
            .into_iter()
            .filter(|field| field.group == group)
            .map(|field| view! { <Row desk field compares /> })
            .collect_view()
    };
    view! {
        <section class="scenario" aria-label="Scenario">
            <h1>"Retention planner"</h1>
            <p class="muted">
                "Describe a table and a policy. The lab's engine then lives through it, commit by commit, on files that have only a size."
            </p>
            <div class="actions" role="group" aria-label="Presets">{PRESETS.iter().map(preset).collect_view()}</div>
            <div class="actions">
                <button aria-disabled=move || (!desk.can_undo()).to_string() on:click=move |_| desk.undo()>
                    "Undo the last change"
                </button>
            </div>
            <fieldset><legend class="eyebrow">"Workload"</legend> {rows(Group::Workload)}</fieldset>
            <fieldset>
                <legend class="eyebrow">"Policy"</legend>
                <Show when=move || compares.get()>
                    <div class="field letters" aria-hidden="true"><span></span><div class="inputs"><b>"A"</b><b>"B"</b></div></div>
                </Show>
                {rows(Group::Policy)}
                <button on:click=move |_| desk.toggle_comparison()>
                    {move || if compares.get() { "Remove policy B" } else { "Compare with a second policy" }}
                </button>
            </fieldset>
            <fieldset>
                <legend class="eyebrow">"What you need"</legend>
                {rows(Group::Needs)}
                <button class:primary=has_needs on:click=move |_| desk.propose()>"Propose the cheapest policy"</button>
            </fieldset>
        </section>
    }
}

#[component]
fn Row(desk: Desk, field: Field, compares: Memo<bool>) -> impl IntoView {
    let applies = Memo::new(move |_| desk.scenarios.with(|scenarios| scenarios.iter().any(field.applies)));
    let has_two = move || field.group == Group::Policy && compares.get();
    let expected = RwSignal::new(None::<String>);
    view! {
        <Show when=move || applies.get()>
            <div class="field">
                <label for=format!("{}-0", field.key)>{field.label}</label>
                <div class="inputs">
                    <Input desk field policy=0 expected compares />
                    <Show when=has_two><Input desk field policy=1 expected compares /></Show>
                </div>
                <p id=format!("{}-help", field.key) class="help">
                    <span class="bad-text" role="alert">{move || expected.get().map(|expected| format!("This takes {expected}. "))}</span>
                    {field.help}
                </p>
            </div>
        </Show>
    }
}

#[component]
fn Input(
    desk: Desk,
    field: Field,
    policy: usize,
    expected: RwSignal<Option<String>>,
    compares: Memo<bool>,
) -> impl IntoView {
    let is_wrong = RwSignal::new(false);
    let value = move || {
        // Any change to the scenario puts its own value back in the box.
        let value = desk.scenarios.with(|scenarios| scenarios.get(policy).map(field.get));
        if is_wrong.get_untracked() {
            is_wrong.set(false);
            expected.set(None);
        }
        value.unwrap_or_default()
    };
    let edit = move |event| {
        let outcome = desk.edit(&field, policy, &event_target_value(&event)).err();
        is_wrong.set(outcome.is_some());
        expected.set(outcome);
    };
    let label = move || {
        (field.group == Group::Policy && compares.get()).then(|| format!("{}, policy {}", field.label, LETTERS[policy]))
    };
    let (id, help) = (format!("{}-{policy}", field.key), format!("{}-help", field.key));
    if field.choices.is_empty() {
        let invalid = move || is_wrong.get().to_string();
        return view! {
            <input id=id type="text" spellcheck="false" autocomplete="off" aria-label=label aria-describedby=help aria-invalid=invalid prop:value=value on:change=edit />
        }
        .into_any();
    }
    let option = move |choice: &'static &'static str| {
        let shown = match *choice {
            "true" => "on",
            "false" => "off",
            other => other,
        };
        view! { <option value=*choice prop:selected=move || value() == *choice>{shown}</option> }
    };
    view! { <select id=id aria-label=label aria-describedby=help on:change=edit>{field.choices.iter().map(option).collect_view()}</select> }.into_any()
}
