//! A box for a number, which says so when it cannot take what was typed.

use leptos::{html, prelude::*};

/// It takes numbers from 0 to `max`. `complaint` is set while it holds anything else.
#[component]
pub fn NumberBox(
    #[prop(into)] value: Signal<f64>,
    #[prop(into)] max: Signal<f64>,
    #[prop(optional)] is_whole: bool,
    complaint: RwSignal<Option<String>>,
    #[prop(into)] on_number: Callback<(f64,)>,
) -> impl IntoView {
    let input = NodeRef::<html::Input>::new();
    let value = Memo::new(move |_| value.get());
    let show = move || {
        input.get().iter().for_each(|input| input.set_value(&((value.get() * 1000.0).round() / 1000.0).to_string()));
        complaint.set(None);
    };
    // To write back what was just typed would move the caret, and turn `1.0` into `1` on the way to `1.05`.
    let is_echo = StoredValue::new(false);
    Effect::new(move || {
        value.track();
        input.track();
        if !std::mem::take(&mut *is_echo.write_value()) {
            show();
        }
    });
    let take = move |event| {
        let (text, max) = (event_target_value(&event), max.get_untracked());
        let fits = |number: &f64| (0.0..=max).contains(number) && (!is_whole || number.fract() == 0.0);
        let number = text.parse::<f64>().ok().filter(fits);
        let kind = if is_whole { "whole number" } else { "number" };
        complaint.set((number.is_none() && !text.is_empty()).then(|| format!("Type a {kind} from 0 to {max}.")));
        if let Some(number) = number {
            let before = value.get_untracked();
            on_number.run((number,));
            is_echo.set_value(value.get_untracked() != before);
        }
    };
    let refill = move |event| {
        if event_target_value(&event).is_empty() {
            untrack(show);
        }
    };
    view! {
        <input
            type="number"
            min="0"
            max=move || max.get().to_string()
            step=if is_whole { "1" } else { "any" }
            aria-invalid=move || complaint.read().is_some().to_string()
            node_ref=input
            on:input=take
            on:blur=refill
        />
    }
}

#[component]
pub fn Complaint(complaint: RwSignal<Option<String>>) -> impl IntoView {
    move || complaint.get().map(|text| view! { <p class="bad-text" role="alert">{text}</p> })
}
