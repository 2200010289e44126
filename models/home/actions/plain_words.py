"""The words that name no thing and no place. Any other word may be a name that the house lacks."""

_SMALL = """a an the this that these those my our your some any all every everything everywhere both
    each whole entire other others rest else it its them they there here i im id ive me we were us
    you s m d t re ve ll is are am be being been get gets getting got go goes going gone have has do
    does can cant cannot could would will should shall must may not no isnt to in into on off out up
    down at by of for from with about around and but so then too also as well than like again back
    now just still only really very quite rather far way bit little touch tad notch slightly lot
    much more less most few couple enough such kind sort thing things one ones completely fully
    right away straight immediately quickly quick instead anymore while moment"""
_MANNERS = """please kindly thanks thank sorry hey hi hello ok okay oh um uh er yes yeah robot
    dunnock want wanna need needs love prefer mind let lets try use think possible favour favor sure
    nice good great actually maybe somebody someone time dear if dont wonder able when chance brr
    phew whoa wow ugh oops gosh blimey honestly seriously"""
_DOING = """turn turned turning switch switched switching put putting set setting make making change
    adjust alter bring take give keep leave flick flip shut kill cut power start stop run activate
    deactivate enable disable raise raised rise lower lowered increase decrease reduce drop boost
    bump crank pump nudge knock ease tone add open opened close closed pull draw roll lift mute
    unmute muted silence restore speak talk speed slow cover block done finished play playing pause
    paused resume continue carry skip jump move hit press hold say pop stick"""
_QUALITIES = """bright brighter brighten brightness dim dimmer dimmed dark darker darken lighter
    lighten lit illuminate black glare glow soft softer soften softly strong stronger harsh gloomy
    see warm warmer warmth hot hotter heat cool cooler cold colder chilly freezing frozen nippy icy
    bitter baltic shivering toastier boiling roasting baking stuffy sweating melting scorching
    overheating fresher sauna feel feels feeling loud louder loudly quiet quieter quietly silent
    noisy noise hear barely hardly ears eyes hurting deafening high higher low fast faster slower"""
_MEASURES = """half percent per cent degree degrees celsius centigrade fahrenheit c f k kelvin level
    levels intensity colour color colours colors shade temperature target volume sound audio media
    voice playback song track position sun daylight different current loudness darkness glaring
    white next last previous following earlier before forward ahead another further anything
    something what backwards past unpause sleep work read"""
_PLACES = """house home flat apartment place room rooms inside indoors main big smart electric new
    bloody damn stupid"""

PLAIN_WORDS = frozenset(
    " ".join((_SMALL, _MANNERS, _DOING, _QUALITIES, _MEASURES, _PLACES)).split()
)
