//! A document as XGBoost's parsers want it, which is narrower than JSON and UBJSON: each array has
//! one exact type, a float never looks like an integer, and infinity is a bare word.

use std::fmt::Write;

pub enum Item {
    Object(Vec<(&'static str, Item)>),
    List(Vec<Item>),
    Text(String),
    Integer(i64),
    Floats(Vec<f32>),
    Integers(Width, Vec<i64>),
}

/// An integer type, as its UBJSON marker.
#[derive(Clone, Copy)]
#[repr(u8)]
pub enum Width {
    I8 = b'i',
    U8 = b'U',
    I32 = b'l',
    I64 = b'L',
}

impl Item {
    pub fn object(fields: impl IntoIterator<Item = (&'static str, Self)>) -> Self {
        Self::Object(fields.into_iter().collect())
    }

    pub fn text(text: impl ToString) -> Self {
        Self::Text(text.to_string())
    }

    /// An array whose items each carry their own type.
    pub fn counts(counts: impl Iterator<Item = usize>) -> Self {
        Self::List(counts.map(|count| Self::Integer(count as i64)).collect())
    }

    pub fn to_json(&self) -> Result<Vec<u8>, String> {
        let mut json = String::new();
        self.write_json(&mut json)?;
        Ok(json.into_bytes())
    }

    fn write_json(&self, out: &mut String) -> Result<(), String> {
        match self {
            Self::Object(fields) => enclose(out, ['{', '}'], fields, |out, (key, item)| {
                write_json_text(out, key)?;
                out.push(':');
                item.write_json(out)
            }),
            Self::List(items) => enclose(out, ['[', ']'], items, |out, item| item.write_json(out)),
            Self::Text(text) => write_json_text(out, text),
            Self::Integer(number) => write!(out, "{number}").map_err(|error| error.to_string()),
            Self::Floats(numbers) => enclose(out, ['[', ']'], numbers, |out, number| {
                let sign = if *number < 0.0 { "-" } else { "" };
                match number.is_infinite() {
                    true => write!(out, "{sign}Infinity"),
                    false => write!(out, "{number:E}"),
                }
                .map_err(|error| error.to_string())
            }),
            Self::Integers(_, numbers) => {
                enclose(out, ['[', ']'], numbers, |out, &n| Self::Integer(n).write_json(out))
            }
        }
    }

    pub fn to_ubjson(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.write_ubjson(&mut bytes);
        bytes
    }

    fn write_ubjson(&self, out: &mut Vec<u8>) {
        let counted = |out: &mut Vec<u8>, opening: &[u8], count: usize| {
            out.extend(opening);
            Self::Integer(count as i64).write_ubjson(out);
        };
        match self {
            Self::Object(fields) => {
                out.push(b'{');
                for (key, item) in fields {
                    counted(out, b"", key.len());
                    out.extend(key.as_bytes());
                    item.write_ubjson(out);
                }
                out.push(b'}');
            }
            Self::List(items) => {
                counted(out, b"[#", items.len());
                items.iter().for_each(|item| item.write_ubjson(out));
            }
            Self::Text(text) => {
                counted(out, b"S", text.len());
                out.extend(text.as_bytes());
            }
            Self::Integer(number) => {
                out.push(Width::I64 as u8);
                out.extend(number.to_be_bytes());
            }
            Self::Floats(numbers) => {
                counted(out, b"[$d#", numbers.len());
                out.extend(numbers.iter().flat_map(|number| number.to_be_bytes()));
            }
            Self::Integers(width, numbers) => {
                counted(out, &[b'[', b'$', *width as u8, b'#'], numbers.len());
                let unused = match width {
                    Width::I8 | Width::U8 => 7,
                    Width::I32 => 4,
                    Width::I64 => 0,
                };
                numbers.iter().for_each(|number| out.extend(&number.to_be_bytes()[unused..]));
            }
        }
    }
}

fn enclose<T>(
    out: &mut String,
    [opening, closing]: [char; 2],
    items: &[T],
    write: impl Fn(&mut String, &T) -> Result<(), String>,
) -> Result<(), String> {
    out.push(opening);
    for (index, item) in items.iter().enumerate() {
        out.extend((index > 0).then_some(','));
        write(out, item)?;
    }
    out.push(closing);
    Ok(())
}

fn write_json_text(out: &mut String, text: &str) -> Result<(), String> {
    if text.contains(|letter| letter < ' ' && !"\n\r\t".contains(letter)) {
        return Err(format!(
            "the name {text:?} has a control character, which XGBoost reads only from a .ubj file"
        ));
    }
    out.push_str(&serde_json::Value::from(text).to_string());
    Ok(())
}
