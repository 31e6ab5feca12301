//! Work that ends when it is stopped, or when the component that made it goes.

use futures::future::{AbortHandle, Abortable};
use leptos::{prelude::*, task::spawn_local};

#[derive(Clone, Copy)]
pub struct Task(RwSignal<Option<AbortHandle>>);

impl Task {
    pub fn idle() -> Self {
        let task = Self(RwSignal::new(None));
        on_cleanup(move || task.stop());
        task
    }

    pub fn is_running(self) -> bool {
        self.0.with(Option::is_some)
    }

    pub fn run(self, work: impl Future<Output = ()> + 'static) {
        self.stop();
        let (handle, registration) = AbortHandle::new_pair();
        self.0.set(Some(handle));
        spawn_local(async move {
            if Abortable::new(work, registration).await.is_ok() {
                self.0.try_set(None);
            }
        });
    }

    pub fn stop(self) {
        self.0.try_update(Option::take).flatten().iter().for_each(AbortHandle::abort);
    }
}
