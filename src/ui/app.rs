//! Chooses the screen.

use leptos::prelude::*;

use super::{
    companions::Companions,
    console::Download,
    embed::Embedded,
    frame,
    header::Header,
    home::Home,
    lesson::LessonScreen,
    my_work::MyWork,
    planner::{Desk, Planner},
    progress::Progress,
    reference::ReferenceScreen,
    route::{self, Place, Route},
    sandbox::Sandbox,
    saving::{Persistence, Shelf},
    session::SavedSession,
    teach::Teach,
    widgets::{Trouble, set_title},
};
use crate::workspace::SANDBOX;

#[component]
pub fn App() -> impl IntoView {
    if frame::is_embedded() { view! { <Embedded /> }.into_any() } else { view! { <Site /> }.into_any() }
}

#[component]
fn Site() -> impl IntoView {
    provide_context(Progress::load());
    provide_context(Download::watch());
    provide_context(Companions::fetch());
    provide_context(Persistence::request());
    let shelf = Shelf::watch_over_page();
    provide_context(shelf);
    // Made here so that a look at the lessons does not empty it.
    let sandbox = SavedSession::new(shelf.lab(SANDBOX));
    let desk = Desk::new(sandbox.session);
    provide_context(desk);

    let route = Route::follow();
    let place = Memo::new(move |last: Option<&Option<Place>>| match route.get() {
        Route::Lesson(_, place) => Some(place).filter(|_| !route::is_bare()),
        _ => last.copied().flatten(),
    });
    // Moving between a lesson's steps keeps its screen, and so its lab.
    let screen = Memo::new(move |_| match route.get() {
        Route::Lesson(id, _) => Route::Lesson(id, Place::Step(0)),
        Route::Planner(_) => Route::Planner(String::new()),
        other => other,
    });
    let link = Memo::new(move |_| if let Route::Planner(link) = route.get() { link } else { String::new() });
    move || match screen.get() {
        Route::Home => view! { <Home /> }.into_any(),
        Route::Sandbox => {
            sandbox.resume();
            view! { <Sandbox session=sandbox.session /> }.into_any()
        }
        Route::Reference => view! { <ReferenceScreen /> }.into_any(),
        Route::MyWork => view! { <MyWork sandbox /> }.into_any(),
        Route::Teach(draft) => view! { <Teach draft sandbox /> }.into_any(),
        Route::Lesson(address, _) => view! { <LessonScreen address place /> }.into_any(),
        Route::Planner(_) => {
            // The planner can open a day in the sandbox.
            sandbox.resume();
            view! { <Planner desk link /> }.into_any()
        }
        Route::Unknown => {
            set_title("No such page");
            view! {
                <Header />
                <main class="sheet">
                    <Trouble title="There is no page at this address" details=vec![] />
                </main>
            }
            .into_any()
        }
    }
}
