//! Questions about the notifier that can be answered beside a running one.

mod explain;
mod overview;
mod probe;
mod stored;

pub use explain::{Explanation, explain};
pub use overview::{Dossier, Overview};
pub use probe::{TestError, send_test};
pub use stored::{FailureRow, Stored};
