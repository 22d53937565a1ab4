"""The work of `beamsum fetch`, which alone contacts feeds. It needs no Beam.

the list → poll each feed → queue what is new → get the pages → save the queue
"""

from beamsum.pipelines.fetching._addresses import Feed, read_feed_list
from beamsum.pipelines.fetching._client import Client
from beamsum.pipelines.fetching._folder import BusyFolder, Folder, State
from beamsum.pipelines.fetching._full_text import get_pages
from beamsum.pipelines.fetching._poll import poll_feeds, take_unsaved
