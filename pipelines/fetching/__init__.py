"""The work of `beamsum fetch`, which alone contacts feeds. It needs no Beam.

the list → poll each feed → queue what is new → get the pages → save the queue
"""

from beamsum.pipelines.fetching._addresses import read_feed_list
from beamsum.pipelines.fetching._folder import BusyFolder
from beamsum.pipelines.fetching._run import Report, fetch_feeds
