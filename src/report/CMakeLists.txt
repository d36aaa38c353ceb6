frusta_library(report PUBLIC frusta::image frusta::record)
frusta_embed(report report.html report.css)
