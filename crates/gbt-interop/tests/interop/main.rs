//! Imports are held to their own libraries' predictions, and exports to the model's.

mod samples;
