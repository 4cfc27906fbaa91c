"""Sites whose pages belong to their users, and links that hide where they lead."""


def _hosts(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Each subdomain has an owner of its own. The Public Suffix List names many more.
HOSTING = _hosts("""
    wordpress.com substack.com medium.com tumblr.com weebly.com typepad.com livejournal.com
    squarespace.com ghost.io beehiiv.com over-blog.com over-blog.fr canalblog.com jimdo.com
    jimdofree.com jimdosite.com webs.com tripod.com angelfire.com neocities.org wixsite.com
    altervista.org home.blog news.blog blogs.com blog.hu blogfa.com hatenablog.com tistory.com
    ning.com locals.com podbean.com libsyn.com fandom.com wikia.com wikidot.com edublogs.org
    hubpages.com mystrikingly.com godaddysites.com webnode.com site123.me kinja.com quora.com
    dreamwidth.org blogsome.com bravesites.com yolasite.com ucoz.com ucoz.ru narod.ru
""")

# Anyone can post here, so a rating of the whole site says nothing about a page.
SOCIAL = _hosts("""
    facebook.com fb.com fb.watch instagram.com threads.net threads.com twitter.com x.com
    tiktok.com youtube.com youtu.be vimeo.com dailymotion.com rumble.com bitchute.com odysee.com
    twitch.tv reddit.com redd.it quora.com pinterest.com pinterest.co.uk pinterest.ca linkedin.com
    tumblr.com medium.com t.me telegram.me telegra.ph vk.com ok.ru weibo.com weibo.cn douyin.com
    bilibili.com zhihu.com mp.weixin.qq.com bsky.app mastodon.social truthsocial.com gab.com
    gettr.com parler.com minds.com 4chan.org 4channel.org 8kun.top imgur.com flickr.com 9gag.com
    snapchat.com discord.com nextdoor.com whatsapp.com soundcloud.com patreon.com steemit.com
    scribd.com slideshare.net issuu.com pastebin.com change.org stackexchange.com
    stackoverflow.com news.ycombinator.com answers.yahoo.com sites.google.com docs.google.com
    drive.google.com groups.google.com blog.naver.com dzen.ru
""")

OPAQUE = _hosts("""
    bit.ly bitly.com j.mp t.co tinyurl.com goo.gl g.co share.google ow.ly buff.ly is.gd v.gd
    dlvr.it ift.tt trib.al lnkd.in fb.me rb.gy cutt.ly shorturl.at tiny.cc rebrand.ly t.ly s.id
    wp.me flip.it apple.news shar.es po.st dld.bz bl.ink soo.gd clck.ru vk.cc tr.im x.co
    perma.cc ghostarchive.org webcitation.org megalodon.jp feedproxy.google.com
    vertexaisearch.cloud.google.com
""")
