"""From a feed's articles to stories: copies, clusters, headlines, and what one night tells the next."""
