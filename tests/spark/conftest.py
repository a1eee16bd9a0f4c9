from .cluster import connect_url, master_url, spark_folder

__all__ = ["connect_url", "master_url", "spark_folder"]
