//! Whether anything calls the module in a folder.

use super::tree::{Tree, local_source};
use crate::model::Side;
use crate::model::path::file_name;

impl Tree<'_> {
    /// Whether no other folder calls this one as a module. `owner` is asked first, since it mostly does. A file that
    /// cannot be read may hold the call.
    pub fn is_uncalled(&self, side: Side, module: &str, owner: &str) -> bool {
        let may_call = |folder: &str| {
            let found = self.module(side, folder, file_name(module));
            let files = found.files.iter().map(|(_, file)| file);
            let mut sources =
                files.flat_map(|file| file.calls.iter().filter_map(|call| call.source.as_ref()).chain(&file.source));
            // A remote source can lead back into this repository.
            let leads_here =
                |source: &String| local_source(folder, source).map_or(source.contains(module), |it| it == module);
            folder != module && (found.unread.is_some() || sources.any(leads_here))
        };
        !may_call(owner) && self.folders_on(side).is_some_and(|all| !all.iter().any(|folder| may_call(folder)))
    }
}
