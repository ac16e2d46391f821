//! The `model` and `inputs` commands and what all commands share, run as a user runs them.

mod inputs;
mod labelling;
#[cfg(unix)]
mod manual;
mod model;
mod output;
mod overwriting;

use std::fs;
use std::process::Command;

/// A folder to run commands in.
struct Folder(tempfile::TempDir);

/// What a command that succeeded printed.
struct Printed {
    out: String,
    notes: String,
}

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, content)| folder.write(name, content));
        folder
    }

    fn write(&self, name: &str, content: &str) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    fn read(&self, name: &str) -> Option<String> {
        fs::read_to_string(self.0.path().join(name)).ok()
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_faultrank"));
        command.current_dir(&self.0).args(line.split_whitespace());
        command
    }

    #[track_caller]
    fn run(&self, line: &str) -> Printed {
        let output = self.command(line).output().unwrap();
        let [out, notes] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(output.status.success(), "{line}: {notes}");
        Printed { out, notes }
    }

    #[track_caller]
    fn assert_refused(&self, line: &str, words: &str) {
        let output = self.command(line).output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(matches!(output.status.code(), Some(1 | 2)), "{line}: {message}");
        assert!(output.stdout.is_empty() && message.contains(words), "{message:?} lacks {words:?}");
    }
}

impl Printed {
    fn header(&self) -> &str {
        self.out.lines().next().unwrap()
    }

    /// One column of CSV that has no quotes.
    fn column(&self, name: &str) -> Vec<&str> {
        let at = self.header().split(',').position(|own| own == name).expect(name);
        self.out.lines().skip(1).map(|line| line.split(',').nth(at).unwrap()).collect()
    }

    fn numbers(&self, name: &str) -> Vec<f64> {
        self.column(name).iter().map(|cell| cell.parse().unwrap()).collect()
    }
}

/// A LightGBM model: −1 if `age` is at most 5, and otherwise 2.
const STUMP: &str = "tree\nversion=v4\nnum_class=1\nnum_tree_per_iteration=1\nlabel_index=0\n\
max_feature_idx=1\nobjective=binary sigmoid:1\nfeature_names=age run_time\n\
feature_infos=[0:9] [0:9]\n\nTree=0\nnum_leaves=2\nnum_cat=0\nsplit_feature=0\nsplit_gain=1\n\
threshold=5\ndecision_type=2\nleft_child=-1\nright_child=-2\nleaf_value=-1 2\nleaf_weight=3 1\n\
leaf_count=3 1\ninternal_value=0\ninternal_weight=4\ninternal_count=4\nis_linear=0\n\
shrinkage=1\n\n\nend of trees\n";
