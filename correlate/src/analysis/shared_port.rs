//! A container that keeps failing, and declares a port that another in its pod declares too.

use keelwatch_model::Object;
use keelwatch_model::object::Container;

use super::Verdict;

pub(super) fn run(object: &Object) -> Option<Verdict> {
    let containers = || object.containers().iter().filter(|it| !it.init);
    let clash = |failing: &Container| {
        let mut others = containers().filter(|other| other.name != failing.name);
        others.find_map(|other| {
            let mut ports = failing.ports.iter();
            let port = ports.find(|own| {
                other.ports.iter().any(|it| (it.number, it.protocol) == (own.number, own.protocol))
            })?;
            let text =
                format!("Containers {} and {} both declare port {}", failing.name, other.name, port.number);
            Some(Verdict::new("", text).about(&failing.name))
        })
    };
    containers().filter(|it| !it.ready && it.restarts > 0).find_map(clash)
}
