//! Kernel specs: `name`, or `name:key=value,key=value`.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;
use std::sync::Arc;

use gknn_core::internal::{KERNEL_NAMES, MAX_RADIUS};

use super::{Kernel, plugins};
use crate::{Error, Result};

/// A kernel's line in the list.
pub(crate) struct Plugin {
    pub name: &'static str,
    pub parameters: &'static [Parameter],
    pub make: fn(&Values) -> Result<Arc<dyn Kernel>>,
}

/// One setting of a kernel.
pub(crate) struct Parameter {
    pub key: &'static str,
    pub default: &'static str,
    /// The values that a search tries, unless the user has set one.
    pub search: &'static [&'static str],
}

/// The text of each of a kernel's parameters, to be read as whatever it should be.
#[derive(Clone)]
pub(crate) struct Values {
    plugin: &'static Plugin,
    /// In the plugin's order; `None` where the default holds.
    given: Vec<Option<String>>,
}

impl Values {
    fn text(&self, index: usize) -> &str {
        self.given[index]
            .as_deref()
            .unwrap_or(self.plugin.parameters[index].default)
    }

    /// Reads a parameter with `parse`, or says that it must be `expected`.
    pub fn get<T>(
        &self,
        key: &str,
        expected: impl fmt::Display,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Result<T> {
        let index = self
            .plugin
            .parameters
            .iter()
            .position(|parameter| parameter.key == key);
        let text = self.text(index.expect("a kernel reads only the parameters that it lists"));
        parse(text).ok_or_else(|| {
            Error::usage(format_args!(
                "`{key}={text}` in kernel `{}`: {key} must be {expected}",
                self.plugin.name
            ))
        })
    }

    /// A number within `range`.
    pub fn number<T: FromStr + PartialOrd + fmt::Display>(
        &self,
        key: &str,
        range: RangeInclusive<T>,
    ) -> Result<T> {
        let kind = if "0.5".parse::<T>().is_ok() {
            "a number"
        } else {
            "a whole number"
        };
        let expected = format!("{kind} from {} to {}", range.start(), range.end());
        self.get(key, expected, |text| {
            text.parse().ok().filter(|value| range.contains(value))
        })
    }

    /// `true` or `false`.
    pub fn flag(&self, key: &str) -> Result<bool> {
        self.get(key, "true or false", |text| {
            text.to_ascii_lowercase().parse().ok()
        })
    }

    /// Rising radii, as in `1/2/4`.
    pub fn radii(&self, key: &str) -> Result<Vec<u8>> {
        let expected = format!("rising whole numbers up to {MAX_RADIUS}, written as 1/2");
        self.get(key, expected, |text| {
            let radii: Vec<u8> = text
                .split('/')
                .map(|radius| radius.trim().parse().ok())
                .collect::<Option<_>>()?;
            (radii.is_sorted_by(|a, b| a < b) && radii.last() <= Some(&MAX_RADIUS)).then_some(radii)
        })
    }
}

/// A kernel and its parameters, checked.
///
/// ```
/// let spec: gknn_trainer::kernel::KernelSpec = "wl".parse()?;
/// assert_eq!(spec.to_string(), "wl:h=3");
/// # Ok::<(), gknn_trainer::Error>(())
/// ```
#[derive(Clone)]
pub struct KernelSpec {
    values: Values,
    pub(crate) kernel: Arc<dyn Kernel>,
}

impl KernelSpec {
    fn new(values: Values) -> Result<Self> {
        Ok(Self {
            kernel: (values.plugin.make)(&values)?,
            values,
        })
    }

    /// Every kernel, with its default parameters.
    pub fn all() -> Vec<Self> {
        plugins()
            .map(|plugin| plugin.name.parse().expect("defaults are valid"))
            .collect()
    }

    /// The kernel's name, without parameters.
    pub fn name(&self) -> &'static str {
        self.values.plugin.name
    }

    /// The kernel's id in a model file, if it runs on a device.
    pub(crate) fn id(&self) -> Option<u16> {
        KERNEL_NAMES
            .iter()
            .position(|&name| name == self.name())
            .map(|id| id as u16)
    }

    /// This spec with every combination of the values to search, for the parameters left unset.
    pub(crate) fn search_grid(&self) -> Vec<Self> {
        let mut grid = vec![self.values.clone()];
        for (index, parameter) in self.values.plugin.parameters.iter().enumerate() {
            if self.values.given[index].is_none() && !parameter.search.is_empty() {
                let with = |values: &Values, text: &str| {
                    let mut values = values.clone();
                    values.given[index] = Some(text.to_owned());
                    values
                };
                grid = grid
                    .iter()
                    .flat_map(|values| parameter.search.iter().map(|text| with(values, text)))
                    .collect();
            }
        }
        grid.into_iter()
            .filter_map(|values| Self::new(values).ok())
            .collect()
    }
}

impl FromStr for KernelSpec {
    type Err = Error;

    fn from_str(spec: &str) -> Result<Self> {
        let (name, settings) = spec.split_once(':').unwrap_or((spec, ""));
        let plugin = plugins()
            .find(|plugin| plugin.name.eq_ignore_ascii_case(name.trim()))
            .ok_or_else(|| {
                let names: Vec<&str> = plugins().map(|plugin| plugin.name).collect();
                Error::usage(format_args!(
                    "unknown kernel `{name}`; the kernels are {}",
                    names.join(", ")
                ))
            })?;
        let mut given = vec![None; plugin.parameters.len()];
        for setting in settings
            .split(',')
            .map(str::trim)
            .filter(|setting| !setting.is_empty())
        {
            let refuse = |fault: &str| {
                let valid: Vec<String> = plugin
                    .parameters
                    .iter()
                    .map(|p| format!("{}={}", p.key, p.default))
                    .collect();
                Error::usage(format_args!(
                    "`{setting}` in kernel `{}` {fault}; its parameters, with their defaults, are {}",
                    plugin.name,
                    valid.join(", ")
                ))
            };
            let (key, value) = setting
                .split_once('=')
                .ok_or_else(|| refuse("is not key=value"))?;
            let index = plugin
                .parameters
                .iter()
                .position(|parameter| parameter.key.eq_ignore_ascii_case(key.trim()));
            let index = index.ok_or_else(|| refuse("is unknown"))?;
            if given[index].replace(value.trim().to_owned()).is_some() {
                return Err(refuse("sets a parameter twice"));
            }
        }
        Self::new(Values { plugin, given })
    }
}

impl fmt::Display for KernelSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())?;
        for (index, parameter) in self.values.plugin.parameters.iter().enumerate() {
            let separator = if index == 0 { ':' } else { ',' };
            write!(
                f,
                "{separator}{}={}",
                parameter.key,
                self.values.text(index)
            )?;
        }
        Ok(())
    }
}

impl fmt::Debug for KernelSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bad_spec_names_the_wrong_part_and_the_valid_ones() {
        for (spec, wrong, valid) in [
            ("wll", "`wll`", "rooted-wl, ego-match, wl"),
            ("wl:depth=2", "`depth=2`", "h=3"),
            ("wl:h=-1", "`h=-1`", "whole number from 0 to 31"),
            ("wl:h=1,h=2", "twice", "h=3"),
            ("ego-match:radii=2/1", "`radii=2/1`", "rising"),
        ] {
            let message = spec.parse::<KernelSpec>().unwrap_err().to_string();
            assert!(
                message.contains(wrong) && message.contains(valid),
                "{message}"
            );
        }
    }

    #[test]
    fn a_search_leaves_set_parameters_alone() {
        assert_eq!(
            "wl:h=2".parse::<KernelSpec>().unwrap().search_grid().len(),
            1
        );
        assert!("wl".parse::<KernelSpec>().unwrap().search_grid().len() > 1);
    }
}
