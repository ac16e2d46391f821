//! Work that an exchange keeps from one question to the next.

use std::any::Any;

/// Where an [`Isolator`](crate::Isolator) may keep work between the questions about one suite.
#[derive(Default)]
pub struct Memo(Option<Box<dyn Any + Send>>);

impl Memo {
    /// The kept value, which `make` supplies the first time.
    pub fn get_or_insert_with<T: Any + Send>(&mut self, make: impl FnOnce() -> T) -> &mut T {
        if !self.0.as_deref().is_some_and(|kept| kept.is::<T>()) {
            self.0 = Some(Box::new(make()));
        }
        self.0.as_deref_mut().and_then(|kept| kept.downcast_mut()).expect("it was just stored")
    }
}
