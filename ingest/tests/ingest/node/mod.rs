//! The node agent on real files. Time is paused, and moves on only while the agent has nothing to read.

mod budget;
mod checkpoints;
mod formats;
mod host;
mod lines;
mod rig;
mod rotation;
