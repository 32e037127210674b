//! The fields that every kind of map starts with.

/// What the menus need of any map.
pub struct Header<'a> {
    pub title: &'a str,
    pub about: &'a str,
    pub order: Option<u32>,
}

/// Declares a kind of map, with the header's fields before its own.
///
/// A macro adds them because `#[serde(flatten)]` would cost a file's errors their places.
macro_rules! map_file {
    ($(#[$attribute:meta])* pub struct $name:ident { $($own_fields:tt)* }) => {
        $(#[$attribute])*
        pub struct $name {
            /// What the menus call it. Left empty, it is the file's name.
            #[serde(default)]
            pub title: String,
            /// One line on the map's idea.
            #[serde(default, skip_serializing_if = "String::is_empty")]
            pub about: String,
            /// Its place in the list. Maps without one come last.
            #[serde(default, skip_serializing_if = "Option::is_none")]
            pub order: Option<u32>,
            $($own_fields)*
        }

        impl $name {
            pub fn header(&self) -> $crate::content::map::Header<'_> {
                $crate::content::map::Header {
                    title: &self.title,
                    about: &self.about,
                    order: self.order,
                }
            }
        }
    };
}

pub(in crate::content) use map_file;
