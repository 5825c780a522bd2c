//! A serde reader for Universal Binary JSON (<https://ubjson.org>).

use serde::de::value::{Error, SeqDeserializer};
use serde::de::{self, DeserializeOwned, DeserializeSeed, Error as _, IntoDeserializer, Visitor};

/// Several times the nesting of any model.
const MAX_DEPTH: usize = 32;

pub fn from_slice<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Error> {
    let mut rest = bytes;
    let value = T::deserialize(Item { rest: &mut rest, marker: None, depth: 0 })?;
    if rest.is_empty() { Ok(value) } else { Err(Error::custom("bytes follow its end")) }
}

fn cut_short() -> Error {
    Error::custom("it was cut short")
}

#[inline]
fn take<const N: usize>(rest: &mut &[u8]) -> Result<[u8; N], Error> {
    let (taken, after) = rest.split_first_chunk().ok_or_else(cut_short)?;
    *rest = after;
    Ok(*taken)
}

fn skip(rest: &mut &[u8], marker: u8) -> bool {
    rest.first() == Some(&marker) && rest.split_off_first().is_some()
}

#[inline]
fn integer(rest: &mut &[u8], marker: u8) -> Result<i64, Error> {
    Ok(match marker {
        b'i' => i8::from_be_bytes(take(rest)?).into(),
        b'U' => u8::from_be_bytes(take(rest)?).into(),
        b'I' => i16::from_be_bytes(take(rest)?).into(),
        b'l' => i32::from_be_bytes(take(rest)?).into(),
        b'L' => i64::from_be_bytes(take(rest)?),
        _ => return Err(Error::custom(format!("the type `{}` is unknown", marker.escape_ascii()))),
    })
}

/// A number of bytes or of items, which therefore cannot exceed the bytes that are left.
fn length(rest: &mut &[u8]) -> Result<usize, Error> {
    let [marker] = take(rest)?;
    let length = integer(rest, marker)?;
    usize::try_from(length).ok().filter(|&length| length <= rest.len()).ok_or_else(|| {
        Error::custom(format!("it was cut short: a length of {length} runs past its end"))
    })
}

/// The next value.
struct Item<'a, 'de> {
    rest: &'a mut &'de [u8],
    /// Its type, if that is not written before it.
    marker: Option<u8>,
    depth: usize,
}

impl<'de> de::Deserializer<'de> for Item<'_, 'de> {
    type Error = Error;

    #[inline]
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let Self { rest, marker, depth } = self;
        let [marker] = marker.map_or_else(|| take(rest), |marker| Ok([marker]))?;
        match marker {
            b'd' => visitor.visit_f32(f32::from_be_bytes(take(rest)?)),
            b'D' => visitor.visit_f64(f64::from_be_bytes(take(rest)?)),
            b'Z' => visitor.visit_unit(),
            b'T' | b'F' => visitor.visit_bool(marker == b'T'),
            b'S' => {
                let length = length(rest)?;
                let text = rest.split_off(..length).ok_or_else(cut_short)?;
                visitor.visit_borrowed_str(str::from_utf8(text).map_err(Error::custom)?)
            }
            b'[' => Container::open(rest, b']', depth)?.visit_array(visitor),
            b'{' => visitor.visit_map(Container::open(rest, b'}', depth)?),
            _ => visitor.visit_i64(integer(rest, marker)?),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct
        newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}

/// An array or an object. It has either a count or a closing marker.
struct Container<'a, 'de> {
    rest: &'a mut &'de [u8],
    item_marker: Option<u8>,
    count: Option<usize>,
    closing: u8,
    depth: usize,
}

impl<'a, 'de> Container<'a, 'de> {
    fn open(rest: &'a mut &'de [u8], closing: u8, depth: usize) -> Result<Self, Error> {
        if depth == MAX_DEPTH {
            return Err(Error::custom("it is nested too deeply"));
        }
        let item_marker = if skip(rest, b'$') { Some(take::<1>(rest)?[0]) } else { None };
        // Items of no bytes would let a small file ask for any amount of work.
        if item_marker.is_some_and(|marker| b"ZTF".contains(&marker)) {
            return Err(Error::custom("it has an array of empty items"));
        }
        let count = if skip(rest, b'#') { Some(length(rest)?) } else { None };
        Ok(Self { rest, item_marker, count, closing, depth: depth + 1 })
    }

    /// Nearly all of a model is counted arrays of these types, so each gets a loop of its own.
    fn visit_array<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match (self.item_marker, self.count) {
            (Some(b'd'), Some(count)) => self.visit_numbers(count, f32::from_be_bytes, visitor),
            (Some(b'l'), Some(count)) => self.visit_numbers(count, i32::from_be_bytes, visitor),
            (Some(b'U'), Some(count)) => self.visit_numbers(count, u8::from_be_bytes, visitor),
            _ => visitor.visit_seq(self),
        }
    }

    fn visit_numbers<const N: usize, T: IntoDeserializer<'de, Error>, V: Visitor<'de>>(
        self,
        count: usize,
        number: impl Fn([u8; N]) -> T,
        visitor: V,
    ) -> Result<V::Value, Error> {
        let bytes = self.rest.split_off(..count.saturating_mul(N)).ok_or_else(cut_short)?;
        let numbers = bytes.as_chunks().0.iter().map(|&bytes| number(bytes));
        de::Deserializer::deserialize_any(SeqDeserializer::new(numbers), visitor)
    }

    #[inline]
    fn next<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
        marker: Option<u8>,
    ) -> Result<Option<S::Value>, Error> {
        match &mut self.count {
            Some(0) => return Ok(None),
            Some(count) => *count -= 1,
            None if skip(self.rest, self.closing) => return Ok(None),
            None => {}
        }
        seed.deserialize(Item { rest: self.rest, marker, depth: self.depth }).map(Some)
    }
}

impl<'de> de::SeqAccess<'de> for Container<'_, 'de> {
    type Error = Error;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        self.next(seed, self.item_marker)
    }

    fn size_hint(&self) -> Option<usize> {
        self.count
    }
}

impl<'de> de::MapAccess<'de> for Container<'_, 'de> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        self.next(seed, Some(b'S'))
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        seed.deserialize(Item { rest: self.rest, marker: self.item_marker, depth: self.depth })
    }
}
