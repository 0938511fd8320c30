//! Kills a program, or fills its disk, at a chosen one of its writes. Needs Linux and glibc.

use std::path::{Path, PathBuf};
use std::process::Command;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// Half of the write is made.
    Kill,
    /// That write and all later ones fail.
    FullDisk,
}

pub struct Faults {
    library: PathBuf,
}

impl Faults {
    pub fn build(folder: &Path) -> Self {
        let library = folder.join("faults.so");
        let mut compiler = Command::new("cc");
        compiler.args(["-shared", "-fPIC", "-Wall", "-Wextra", "-Werror", "-o"]).arg(&library);
        compiler.args([concat!(env!("CARGO_MANIFEST_DIR"), "/src/faults.c"), "-ldl"]);
        assert!(compiler.status().expect("cc is installed").success());
        Self { library }
    }

    /// Runs it to its end, and counts the points at which a fault can strike.
    pub fn count(&self, command: &mut Command) -> usize {
        let output = self.arm(command, Fault::Kill, 0).output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{errors}");
        errors.lines().last().unwrap().parse().unwrap()
    }

    /// `point` counts from 1.
    pub fn arm<'a>(&self, command: &'a mut Command, fault: Fault, point: usize) -> &'a mut Command {
        command.env("LD_PRELOAD", &self.library).env("FAULT_AT", point.to_string());
        command.env("FAULT", if fault == Fault::Kill { "kill" } else { "full" })
    }
}
