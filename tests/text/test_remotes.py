import pytest

from threadline.text.remotes import remote_name


@pytest.mark.parametrize(
    "url",
    [
        "git@github.com:Acme/Orders.git",
        "github.com:acme/orders",
        "https://github.com/acme/orders",
        "https://me:hunter2@GitHub.com/acme/orders.git/",
        "ssh://git@github.com:22/acme/orders.git",
        "ssh://git@ssh.github.com:443/acme/orders.git",
        "git://github.com/acme/orders.git",
    ],
)
def test_one_name_however_it_is_spelled(url):
    assert remote_name(url) == "github.com/acme/orders"


def test_other_repositories_keep_other_names():
    urls = ["git@github.com:acme/orders", "git@github.com:me/orders", "git@gitlab.com:acme/orders", "/srv/orders.git"]
    assert len(set(map(remote_name, urls))) == len(urls)
