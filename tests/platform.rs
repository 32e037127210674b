//! The door to the platform: files and background work.

use std::{io::ErrorKind, sync::mpsc, thread};

use overdraw::platform::{files, tasks::Task};

fn wait_for<T>(task: &mut Task<T>) -> T {
    loop {
        if let Some(result) = task.poll() {
            return result;
        }
        thread::yield_now();
    }
}

#[test]
fn a_long_task_holds_up_neither_its_poller_nor_another_task() {
    let (release, released) = mpsc::channel();
    let mut long = Task::spawn(move || released.recv().unwrap());
    assert_eq!(long.poll(), None);
    assert_eq!(wait_for(&mut Task::spawn(|| 2)), 2);

    release.send(1).unwrap();
    assert_eq!(wait_for(&mut long), 1);
    assert!(long.poll().is_none() && !long.is_pending());
}

#[test]
fn a_tasks_parallel_loops_use_none_of_the_renderers_threads() {
    let threads = || rayon::broadcast(|_| thread::current().id());
    let background = wait_for(&mut Task::spawn(threads));
    assert!(threads().iter().all(|id| !background.contains(id)));
}

#[test]
#[should_panic(expected = "in the background")]
fn a_panic_in_a_task_reaches_its_poller() {
    wait_for(&mut Task::<()>::spawn(|| panic!("in the background")));
}

#[test]
fn a_file_is_read_up_to_its_limit_and_no_further() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("new/file");
    files::replace(&path, b"four").unwrap();
    assert_eq!(files::read(&path, 4).unwrap(), b"four");
    let error = files::read(&path, 3).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::FileTooLarge);
}

#[cfg(unix)]
#[test]
fn saving_keeps_a_link_and_refuses_a_circle_of_them() {
    use std::os::unix::fs::symlink;

    let folder = tempfile::tempdir().unwrap();
    let [link, target, circle] = ["link", "target", "circle"].map(|name| folder.path().join(name));
    symlink(&target, &link).unwrap();
    files::replace(&link, b"new").unwrap();
    assert!(link.is_symlink() && files::read(&target, 9).unwrap() == b"new");

    symlink(&circle, &circle).unwrap();
    assert!(files::replace(&circle, b"new").is_err());
}
