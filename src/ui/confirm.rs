//! A button that asks before it destroys something.

use leptos::{ev, html, prelude::*};

/// The question opens after the button, which stays where it is.
#[component]
pub fn Confirm(
    #[prop(into)] label: Signal<String>,
    #[prop(into)] question: Signal<String>,
    /// The label of the button that goes ahead.
    yes: &'static str,
    /// While this is false there is nothing to lose, and the button acts at once.
    #[prop(into, default = Signal::stored(true))]
    ask_if: Signal<bool>,
    /// The button's name for a screen reader, where several have the same label.
    #[prop(optional, into)]
    name: Option<String>,
    #[prop(optional)] class: &'static str,
    #[prop(into)] on_confirm: Callback<()>,
) -> impl IntoView {
    let is_asking = RwSignal::new(false);
    let (button, cancel) = (NodeRef::<html::Button>::new(), NodeRef::<html::Button>::new());
    let focus = |node: NodeRef<html::Button>| node.get_untracked().iter().for_each(|it| it.focus().unwrap_or_default());
    Effect::new(move || {
        cancel.track();
        if is_asking.get() {
            focus(cancel);
        }
    });
    let close = move || {
        is_asking.set(false);
        focus(button);
    };
    let press = move |event: ev::MouseEvent| {
        if ask_if.get_untracked() {
            is_asking.set(true);
        } else if !is_second_click(&event) {
            is_asking.set(false);
            on_confirm.run(());
        }
    };
    let answer = move |goes_ahead: bool| {
        move |event: ev::MouseEvent| {
            if is_second_click(&event) {
                return focus(cancel);
            }
            close();
            if goes_ahead {
                on_confirm.run(());
            }
        }
    };
    let escape = move |event: ev::KeyboardEvent| {
        if event.key() == "Escape" && is_asking.get_untracked() {
            event.stop_propagation();
            close();
        }
    };
    view! {
        <button class=class aria-label=name node_ref=button on:click=press on:keydown=escape>{label}</button>
        <Show when=move || is_asking.get()>
            <div class="card confirm" role="alertdialog" aria-label=question tabindex="-1" on:keydown=escape>
                <p>{question}</p>
                <div class="actions">
                    <button class="danger" on:click=answer(true)>{yes}</button>
                    <button node_ref=cancel on:click=answer(false)>"Cancel"</button>
                </div>
            </div>
        </Show>
    }
}

/// The page may scroll to show the question, and so put an answer under the second half of a double click.
fn is_second_click(event: &ev::MouseEvent) -> bool {
    event.detail() > 1
}
