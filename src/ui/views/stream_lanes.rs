//! The Timeline's lane for each stream that reads the table. Its bar ends where the stream has read to.

use leptos::prelude::*;

use super::{Table, timeline::tracks};
use crate::{
    messages::{Answer, Request},
    view::StreamMark,
    words::count,
};

/// `versions` are those of the Timeline's columns.
#[component]
pub fn StreamLanes(table: Table, versions: Vec<u64>) -> impl IntoView {
    let answer = table.session.watch(move || Some(Request::Streams { table: table.root.try_get_value()? }));
    move || {
        let Some(Ok(Answer::Streams(marks))) = answer.get() else { return None };
        let lanes = marks.iter().map(|mark| lane(mark, &versions, table.latest_version())).collect_view();
        (!marks.is_empty()).then(|| view! { <div role="group" aria-label="Streams">{lanes}</div> })
    }
}

fn lane(mark: &StreamMark, versions: &[u64], latest: u64) -> impl IntoView + use<> {
    let read = versions.partition_point(|version| *version < mark.next_version);
    let place = match (mark.next_version.checked_sub(1), (latest + 1).saturating_sub(mark.next_version)) {
        (_, 0) => "has read every version".to_owned(),
        (Some(last), behind) => format!("has read to v{last}, and is {} behind", count(behind, "version")),
        (None, _) => "has read part of v0".to_owned(),
    };
    let loss =
        (mark.files_missing > 0).then(|| format!(" It needs {} no longer stored.", count(mark.files_missing, "file")));
    view! {
        <div class="lane stream">
            {(read > 0).then(|| view! { <span class="read" style:grid-column=tracks(&(0..read))></span> })}
            <p>
                "Stream " <code>{mark.name.clone()}</code> {format!(" ({}) {place}.", mark.state)}
                <span class="bad-text">{loss}</span>
            </p>
        </div>
    }
}
