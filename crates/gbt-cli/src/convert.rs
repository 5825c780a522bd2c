use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use gbt::Format;

use crate::failure::Failure;
use crate::output::check_output;

#[derive(Args)]
pub struct Convert {
    /// A gbt, XGBoost or LightGBM model
    model: PathBuf,

    /// The file to write
    #[arg(value_name = "OUT")]
    output: PathBuf,

    /// [default: told by OUT's ending: .gbt, .json, .ubj, .txt or .onnx]
    #[arg(long, value_parser = PossibleValuesParser::new(Format::NAMES).try_map(|name| name.parse::<Format>()))]
    format: Option<Format>,

    /// Promise only the same predictions on float32 input, which any threshold allows
    #[arg(long)]
    float32_input: bool,
}

impl Convert {
    pub fn run(self) -> Result<(), Failure> {
        let format = self.format.or(Format::from_extension(&self.output)).ok_or_else(|| {
            Failure::Usage(format!(
                "the name {} does not tell a format; give --format",
                self.output.display()
            ))
        })?;
        check_output(&self.output, [&self.model])?;
        let mut model = gbt::load(&self.model)?;
        if self.float32_input {
            model = gbt::interop::for_float32_input(&model)?;
        }
        Ok(gbt::interop::save(&model, &self.output, format)?)
    }
}
