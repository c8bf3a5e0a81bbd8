//! Reads objects, events and logs out of terminal output as people save it.
