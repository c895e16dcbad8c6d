//! What separates the parts of a path.

/// On Unix a backslash is part of a name, and stays.
pub fn with_forward_slashes(path: &str) -> String {
    if cfg!(windows) {
        path.replace('\\', "/")
    } else {
        path.to_owned()
    }
}
