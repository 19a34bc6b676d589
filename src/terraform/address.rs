//! How the addresses that Terraform prints relate to those that people write.

use crate::model::Address;

/// Whether `real`, a full address, is what `written` stands for. People leave out keys and outer modules, and name a
/// module for all that is in it.
pub fn is_instance(real: &str, written: &str) -> bool {
    let is_inside = real.strip_prefix(written).is_some_and(|rest| rest.is_empty() || rest.starts_with(['[', '.']));
    let keyed = || real.strip_suffix(written).is_some_and(|modules| modules.ends_with('.'));
    let unkeyed = || {
        Address::parse(real).zip(Address::parse(written)).is_some_and(|((real, _), (written, _))| {
            (real.kind, real.name) == (written.kind, written.name) && real.modules.ends_with(&written.modules)
        })
    };
    is_inside || if written.contains('[') && !written.contains('*') { keyed() } else { unkeyed() }
}

/// The name by which people know a resource. By convention a module's one resource is called `this`, and is known by
/// the module's name.
pub fn distinctive_name<'a>(address: &Address<'a>) -> Option<&'a str> {
    if address.name == "this" { address.modules.last().copied() } else { Some(address.name) }
}
