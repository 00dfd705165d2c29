//! Signals and pipes.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::support::*;

fn send(signal: i32, child: &Child) {
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill -{signal} {}", child.id())])
            .status()
            .unwrap()
            .success()
    );
}

#[test]
fn ctrl_c_ends_a_fit_that_would_never_end() {
    let folder = Folder::new();
    let mut child =
        folder.command("umap cells.csv --n-epochs 100000000 -o map.csv --plot map.png").spawn().unwrap();
    let mut summary = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(summary.any(|line| line.unwrap().starts_with("prepare")));
    send(2, &child);
    assert_eq!(child.wait().unwrap().signal(), Some(2));
    assert_eq!(folder.files(), ["cells.csv"]);
}

#[test]
fn a_signal_in_the_middle_of_writing_leaves_the_old_output() {
    let folder = Folder::new();
    folder.run("umap cells.csv --save-model model -o map.csv");
    let (old, files) = (folder.bytes("map.csv"), folder.files());
    for signal in [2, 15, 9] {
        // With its input still open, the command has begun its output and cannot end it.
        let mut child = folder.command("transform model - -o map.csv").stdin(Stdio::piped()).spawn().unwrap();
        let mut input = child.stdin.take().unwrap();
        input.write_all(cells(5000, 3, 2).as_bytes()).unwrap();
        while folder.files() == files && child.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_millis(5));
        }
        send(signal, &child);
        assert_eq!(child.wait().unwrap().signal(), Some(signal));
        assert_eq!(folder.bytes("map.csv"), old);
        assert!(signal == 9 || folder.files() == files, "{:?}", folder.files());
    }
}

#[cfg(target_os = "linux")]
#[test]
fn no_signal_that_can_be_caught_leaves_an_unfinished_folder() {
    use libc::{SIGALRM, SIGHUP, SIGINT, SIGPWR, SIGQUIT, SIGRTMIN, SIGTERM, SIGUSR1, SIGXCPU};
    let folder = Folder::new();
    folder.run("umap cells.csv --n-epochs 2 -o a.zarr");
    // Copying these keeps the command busy making files while the signal's handler removes them.
    (0..3000).for_each(|number| folder.write(&format!("a.zarr/note{number}"), "text"));
    let files = folder.files();
    for signal in [SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGALRM, SIGXCPU, SIGPWR, SIGRTMIN()] {
        let mut child = folder.command("umap a.zarr --n-epochs 2 -o b.zarr").spawn().unwrap();
        let has_begun = || folder.files().iter().any(|name| folder.path(name).join("new/obs").exists());
        while !has_begun() && !folder.path("b.zarr").exists() && child.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_millis(1));
        }
        if child.try_wait().unwrap().is_none() {
            send(signal, &child);
        }
        child.wait().unwrap();
        // It may have been quick enough to finish.
        if folder.path("b.zarr").exists() {
            assert_eq!(folder.json("info b.zarr")["samples"], 90);
            std::fs::remove_dir_all(folder.path("b.zarr")).unwrap();
        }
        assert_eq!(
            Vec::from_iter(folder.files().into_iter().filter(|name| !name.starts_with("core"))),
            files
        );
    }
}

#[test]
fn nohup_still_keeps_a_run_alive() {
    let folder = Folder::new();
    folder.run("umap cells.csv --n-epochs 2 --save-model model");
    let mut command = Command::new("nohup");
    command.args([env!("CARGO_BIN_EXE_nembed"), "transform", "model", "-", "-o", "map.csv"]);
    command.current_dir(folder.path("")).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let mut summary = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(summary.any(|line| line.unwrap().starts_with("model")));
    send(1, &child);
    std::thread::sleep(Duration::from_millis(200));
    child.stdin.take().unwrap().write_all(cells(9, 3, 2).as_bytes()).unwrap();
    assert!(child.wait().unwrap().success());
}

#[test]
fn killing_a_fit_at_any_moment_leaves_each_output_old_or_complete() {
    let folder = Folder::new();
    let line = "psne cells.csv --max-iter 20 -o map.csv --save-model model --plot map.html";
    let (names, began) = (["map.csv", "model", "map.html"], std::time::Instant::now());
    folder.run(line);
    let (length, complete) = (began.elapsed(), names.map(|name| folder.bytes(name)));
    for moment in 0..20 {
        names.iter().for_each(|name| folder.write(name, "old"));
        let mut child = folder.command(line).spawn().unwrap();
        std::thread::sleep(length * moment / 20);
        child.kill().and_then(|()| child.wait()).unwrap();
        for (name, complete) in names.iter().zip(&complete) {
            assert!([b"old", &complete[..]].contains(&&folder.bytes(name)[..]), "{name}");
        }
    }
}

#[test]
fn a_broken_pipe_is_success_and_the_files_are_still_written() {
    let folder = Folder::new();
    for line in [
        "psne cells.csv --save-model model",
        "transform model cells.csv -o - --plot map.svg",
        "transform model cells.csv",
        "info cells.csv",
        "explain cells.csv --labels kind",
        "completions zsh",
    ] {
        let closed = || std::io::pipe().unwrap().1;
        assert!(folder.command(line).stdout(closed()).stderr(closed()).status().unwrap().success(), "{line}");
    }
    assert_eq!(folder.files(), ["cells.csv", "map.svg", "model"]);
}
