//! When the notifier vouches for itself to a dead man's switch.

use super::setting::Setting;

impl Setting {
    /// Call it where messages are sent, so that what stops those stops this too.
    pub fn ping(&mut self) {
        let Self { switch: Some(switch), router, health, shadow, .. } = self else { return };
        switch.start(|| {
            if *shadow {
                return Some("shadow mode is on");
            }
            let mut in_use = router.routes.iter().filter(|route| !route.subscriptions.is_empty()).peekable();
            let all_fail = in_use.peek().is_some() && in_use.all(|route| health.is_failing(&route.receiver));
            all_fail.then_some("every receiver is failing")
        });
    }

    /// Waits for the ping under way, for ever if there is none. Cancel-safe.
    pub async fn ping_ended(&mut self) {
        match &mut self.switch {
            Some(switch) => switch.answer().await,
            None => std::future::pending().await,
        }
    }

    pub async fn finish_ping(&mut self) {
        if let Some(switch) = self.switch.as_mut().filter(|switch| switch.is_pinging()) {
            switch.answer().await;
        }
    }
}
