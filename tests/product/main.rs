//! Tests of the built program, through the interfaces that its users have.
#![allow(clippy::unwrap_used)]
