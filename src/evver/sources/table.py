"""A table of ratings, whatever file it came from."""

from dataclasses import dataclass, field
from functools import cached_property

from evver.sources.address import Address, parents, site_of
from evver.sources.index import SiteIndex
from evver.sources.scale import Rating

# In order of precedence. IFCN's list rates nothing: it names whole outlets, not their desks.
KINDS = {"user": "", "mbfc": "MBFC", "cred1": "CRED-1", "lin": "Lin et al.", "ifcn": "IFCN"}


@dataclass(frozen=True)
class Table:
    name: str
    kind: str
    date: str
    entries: dict[str, Rating]
    aliases: dict[str, str] = field(default_factory=dict)

    @cached_property
    def _index(self) -> SiteIndex[Rating]:
        return SiteIndex(self.entries)

    def find(self, address: Address, on_platform: bool = False) -> tuple[str, Rating] | None:
        """The entry that covers an address. On a social platform only the user's covers all."""
        whole_hosts = self.kind == "user" or not on_platform
        if found := self._index.find(address, whole_hosts):
            return found
        for host in parents(address.host) if self.aliases else ():
            if host in self.aliases and len(host) >= len(site_of(address.host)):
                return self._index.find(address._replace(host=self.aliases[host]), whole_hosts)
        return None

    def __str__(self) -> str:
        return f"{KINDS[self.kind] or f'your table {self.name}'} ({self.date})"
