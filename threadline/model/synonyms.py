"""The words by which a prompt may ask for a thing without naming it as the decision does."""

from __future__ import annotations

from functools import lru_cache

from threadline.model.meanings import places
from threadline.model.words import stem

# The words before a `<` stand for one another. Those after it stand for them, but not the other way round: a product
# for its technique, never for its rival. `_` joins a phrase.
_TABLE = """
increase raise bump < bigger larger higher longer more double extend enlarge grow crank boost upsize triple widen
upgrade bump < update latest newer
decrease lower reduce shrink < down smaller fewer shorten shorter halve cut drop
remove delete purge exclude drop < wipe erase uninstall prune destroy
disable skip bypass ignore suppress silence < off mute deactivate skipped xfail
mock stub fake < monkeypatch
cache memoize memoise < ttl lru memcached
retry reattempt resend rerun < try_again backoff
automatic auto automatically automate < itself by_itself on_its
parallel parallelize parallelise concurrently concurrent < at_once simultaneously threads multithreaded
self own < myself ourselves
custom own homegrown bespoke inhouse homemade handwritten handrolled < hand_rolled ourselves hand_roll
split extract separate < carve break_up its_own their_own
merge combine consolidate unify < fold
rewrite reimplement redo rebuild < port
require force mandatory enforce compulsory < must
manual manually < hand
synchronous sync synchronously blocking < inline
asynchronous async asynchronously < asyncio await
random randomly randomize < shuffle
compress compression < gzip brotli zstd deflate
encrypt encryption < aes
scrape scraper crawl crawler < beautifulsoup scrapy
poll polling < setinterval
batch bulk
commit check_in < push
log logging < dump
verification verify validation validate
inherit inheritance subclass < base_class
pagination paging paginate pager
notification notify alert < ping
startup boot launch < entrypoint starts start_up
nightly night overnight
forever infinite unlimited indefinitely unbounded endless
public publicly < open_source world_readable
wildcard < all_origins any_origin
shared share common < same
database db < postgres mysql sqlite
kubernetes k8s kube < helm eks gke aks k3s kubectl
docker container containerize dockerize < dockerfile
postgres postgresql pg < psql
mongodb mongo < mongoose
elasticsearch elastic < opensearch
dynamodb dynamo
rabbitmq rabbit < amqp
javascript js
typescript ts
spark < pyspark databricks
aws amazon < ec2 s3 rds
gcp < google_cloud
lambda serverless
microservice < own_service separate_service standalone_service
monorepo < one_repo single_repo turborepo
graphql < apollo hasura
grpc < protobuf
websocket < socket_io socketio
sse < eventsource
orm < prisma sqlalchemy hibernate sequelize typeorm drizzle gorm activerecord
jwt < stateless_token signed_token
crdt < automerge yjs
ssr < server_render server_rendering
spa < single_page
webassembly wasm
tls ssl < certificate cert
auth authentication login signin < log_in
signup registration register account
sso < saml single_sign
2fa mfa < two_factor totp
captcha < recaptcha hcaptcha turnstile
llm < gpt chatgpt openai claude gemini language_model
finetune < lora
neural < deep_learning lstm transformer cnn rnn
vector embedding semantic
telemetry analytics tracking < posthog mixpanel amplitude usage_stats usage_data phone_home
ad ads advert advertising advertisement < admob adsense sponsored
subscription < monthly_plan recurring
sms < twilio text_message text_them texts
email mail
bluetooth ble
float floating < double doubles
money price amount currency
uuid guid
blob bytea binary
regex regexp
config configuration settings
repo repository
dependency dep package library
production prod live
environment env
variable var
secret credential password < api_key token
image photo picture
browser clientside client frontend
server backend serverside
endpoint route
test spec
documentation docs
application app
directory folder
hardcode hardcoded
cryptocurrency crypto < bitcoin ethereum
sticky affinity
carousel slider slideshow
modal popup dialog pop_up
extension plugin addon add_on
theme mode
mobile phone < ios android iphone
ios iphone
native natively
mean average
limit cap quota throttle
queue broker
cron crontab scheduled
center centre
catalog catalogue
color colour
license licence
"""


@lru_cache(maxsize=2048)
def implied_by(term: str) -> tuple[str, ...]:
    """What a term, or `two_words`, may stand for."""
    lines = (_TABLE[_TABLE.rfind("\n", 0, at) : _TABLE.find("\n", at)] for at in places(term, _TABLE))
    return tuple(stem(word) for line in lines for word in line.partition("<")[0].split())
