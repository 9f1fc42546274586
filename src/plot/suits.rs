//! Which charts suit which problems.

use super::ChartKind;
use crate::descent::Settings;

impl ChartKind {
    /// Why this chart cannot be drawn for the settings, if it cannot.
    pub fn suits(self, settings: &Settings) -> Result<(), String> {
        let parameters = settings.names().len();
        match self {
            Self::Curve if parameters != 1 => Err(format!("it needs one parameter, and there are {parameters}")),
            Self::Contour | Self::Surface if parameters != 2 => {
                Err(format!("it needs two parameters, not {parameters}"))
            }
            Self::Fit if settings.objective.fit().is_none() => Err("it needs a `model` and its `data`".to_owned()),
            Self::Excess => settings.exact().map(|_| ()).map_err(|why| why.reason(settings.objective.rows().is_some())),
            _ => Ok(()),
        }
    }

    /// The charts for a descent that names none.
    pub fn defaults(settings: &Settings) -> Vec<Self> {
        let first = [Self::Fit, Self::Curve, Self::Contour].into_iter().find(|kind| kind.suits(settings).is_ok());
        first.into_iter().chain([Self::Cost, Self::Parameters]).collect()
    }
}
